// compactor for the Vercel AI SDK, as printed by `compactor prepare --javascript`.
import { execFile } from "node:child_process"
import { promisify } from "node:util"

function withoutBytes(key, value) {
  return ArrayBuffer.isView(this[key]) ? undefined : value
}

// A `prepareStep` for one conversation. `shorten` gives a shorter list of messages, or nothing while they fit.
export function compactorStep(shorten, { program = "compactor", args = [] } = {}) {
  let state
  return async ({ messages }) => {
    const shortened = (await shorten(messages)) ?? undefined
    const kept = shortened ?? messages
    try {
      const running = promisify(execFile)(program, ["prepare", ...args], { timeout: 30_000, maxBuffer: Infinity })
      running.child.stdin.on("error", () => {}).end(JSON.stringify({ messages, shortened, state }, withoutBytes))
      const { stdout, stderr } = await running
      if (stderr) console.warn(stderr)
      const reply = JSON.parse(stdout)
      state = reply.state
      return { messages: reply.messages.map((one) => (typeof one === "number" ? kept[one] : one)) }
    } catch (error) {
      console.warn(`compactor: going on without a new snapshot: ${error.message}`)
      return { messages: kept }
    }
  }
}
