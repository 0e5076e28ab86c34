// Written by `compactor install`; `compactor uninstall` removes it.
import { execFile } from "node:child_process"

const [program, ...args] = ["compactor", "hook", "opencode"]

const run = (payload) =>
  new Promise((resolve) => {
    const child = execFile(program, args, { timeout: 15000, windowsHide: true }, (_, stdout) => resolve(stdout))
    child.stdin.on("error", () => {}).end(JSON.stringify(payload))
  })

const lastRead = new Map() // by session, the newest message that a model was sent

export const Compactor = async ({ client, directory }) => ({
  "chat.message": async ({ sessionID: id }, { parts }) => {
    try {
      const { data: earlier } = await client.session.messages({ path: { id }, query: { limit: 1 } })
      if (earlier.length || (await client.session.get({ path: { id } })).data.parentID) return
      const { text, message } = JSON.parse(await run({ event: "start", session_id: id, cwd: directory }))
      const { id: last, messageID } = parts.at(-1)
      if (text) parts.push({ id: `${last}0`, sessionID: id, messageID, type: "text", text, synthetic: true })
      if (message) await client.tui.showToast({ body: { message, variant: "info" } })
    } catch {} // a throw would lose the prompt
  },

  "experimental.session.compacting": async ({ sessionID }, output) => {
    try {
      lastRead.delete(sessionID)
      const { request } = JSON.parse(await run({ event: "compacting" }))
      if (request) output.context.push(request)
    } catch {} // a throw would jam the session
  },

  "experimental.chat.messages.transform": async (_, output) => {
    const newest = output?.messages?.at(-1)?.info
    if (newest) lastRead.set(newest.sessionID, newest.id)
  },

  "experimental.text.complete": async ({ sessionID: id, messageID }, output) => {
    try {
      const { data: current } = await client.session.message({ path: { id, messageID } })
      if (current.info.summary !== true) return
      const { data: info } = await client.session.get({ path: { id } })
      const { data: messages } = await client.session.messages({ path: { id } })
      const summary = { summary: output.text, last_read: lastRead.get(id) }
      const { text, message } = JSON.parse(await run({ session_id: id, cwd: directory, info, messages, ...summary }))
      if (text) output.text += `\n\n${text}`
      if (message) await client.tui.showToast({ body: { message, variant: "info" } })
    } catch {} // a throw would fail the compaction
  },
})
