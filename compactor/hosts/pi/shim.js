// Written by `compactor install`; `compactor uninstall` removes it.
import { execFile } from "node:child_process"

const [program, ...args] = ["compactor", "hook", "pi"]

const run = (payload) =>
  new Promise((resolve) => {
    const child = execFile(program, args, { timeout: 15000, windowsHide: true }, (_, stdout) => resolve(stdout))
    child.stdin.on("error", () => {}).end(JSON.stringify(payload))
  })

export default function (pi) {
  pi.on("before_agent_start", async (_, { cwd, sessionManager: session, ui }) => {
    try {
      if (session.getBranch().some((e) => e.message?.role === "user")) return
      const { text, message } = JSON.parse(await run({ event: "start", session_id: session.getSessionId(), cwd }))
      if (message) ui.notify(message, "info")
      if (text) return { message: { customType: "compactor-start", content: text, display: false } }
    } catch {}
  })

  pi.on("session_compact", async (_, { cwd, sessionManager: session, ui }) => {
    try {
      const transcript_path = session.getSessionFile()
      const entries = transcript_path ? [] : session.getBranch()
      const { text, message } = JSON.parse(await run({ session_id: session.getSessionId(), cwd, transcript_path, entries }))
      if (text) pi.appendEntry("compactor", { text })
      if (message) ui.notify(message, "info")
    } catch {} // without compactor, pi compacts as it always did
  })

  // The entry is no message, so the next summariser never sees it. It joins the summary in each request.
  pi.on("context", ({ messages }, { sessionManager: session }) => {
    const text = session.getBranch().findLast((e) => e.type === "compaction" || e.customType === "compactor")?.data?.text
    const lacksIt = (m) => m.role === "compactionSummary" && !m.summary.endsWith(text)
    if (text) return { messages: messages.map((m) => (lacksIt(m) ? { ...m, summary: `${m.summary}\n\n${text}` } : m)) }
  })
}
