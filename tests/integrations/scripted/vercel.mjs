// A refund agent on the real `ai` package. EXAMPLE becomes the docs' code; only the model is scripted.
import { jsonSchema, readUIMessageStream, streamText, tool } from "ai"
import { MockLanguageModelV4, convertArrayToReadableStream } from "ai/test"

const requests = []
const usage = { inputTokens: { total: 1 }, outputTokens: { total: 1 } }
const call = (toolName, input) => ({
  type: "tool-call",
  toolCallId: `c${requests.length}`,
  toolName,
  input: JSON.stringify(input),
})
const finish = (unified) => ({ finishReason: { unified }, usage })
const refund = () => call("refund_order", { order_id: "88123", amount: 40 })

const model = new MockLanguageModelV4({
  doGenerate: async ({ prompt }) => {
    requests.push(prompt)
    if (requests.length % 5 === 0) return { content: [{ type: "text", text: "Done." }], ...finish("stop"), warnings: [] }
    const next = requests.length === 1 ? refund() : call("get_weather", { day: requests.length })
    return { content: [next], ...finish("tool-calls"), warnings: [] }
  },
  doStream: async () => ({
    stream: convertArrayToReadableStream([refund(), { type: "finish", ...finish("tool-calls") }]),
  }),
})
const inputSchema = jsonSchema({ type: "object" })
const tools = {
  refund_order: tool({ inputSchema, execute: async () => ({ refund_id: "re_71" }) }),
  get_weather: tool({ inputSchema, execute: async () => "sunny" }),
}

// EXAMPLE

for (const text of ["Please refund order 88123. Never refund to a different card.", "Is there any news?"]) {
  await answer(text)
}

let ui
const stream = streamText({ model, tools, prompt: "Refund it." }).toUIMessageStream()
for await (ui of readUIMessageStream({ stream }));
console.log(JSON.stringify({ requests, ui }))
