// Written by `compactor install`; `compactor uninstall` removes it.
import { execFile } from "node:child_process"

const [program, ...args] = ["/PYTHON", "-P", "-E", "-m", "compactor", "hook", "opencode"]

const run = (payload) =>
  new Promise((resolve) => {
    const child = execFile(program, args, { timeout: 15000, windowsHide: true }, (_, stdout) => resolve(stdout))
    child.stdin.on("error", () => {}).end(JSON.stringify(payload))
  })

export const Compactor = async ({ client, directory }) => ({
  "experimental.text.complete": async ({ sessionID: id, messageID }, output) => {
    try {
      const { data: current } = await client.session.message({ path: { id, messageID } })
      if (current.info.summary !== true) return
      const { data: info } = await client.session.get({ path: { id } })
      const { data: messages } = await client.session.messages({ path: { id } })
      const { text, message } = JSON.parse(await run({ session_id: id, cwd: directory, info, messages }))
      if (text) output.text += `\n\n${text}`
      if (message) await client.tui.showToast({ body: { message, variant: "info" } })
    } catch {} // a throw would fail the compaction
  },
})
