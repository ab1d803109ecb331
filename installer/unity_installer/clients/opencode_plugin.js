// Written by `unity client add opencode`, and removed by `unity client remove opencode`.
import { execFile } from "node:child_process"

const HOOK = "unity-hook"

export const Unity = async ({ directory, client }) => {
  const laws = new Map()

  const ask = async (hook_event_name, session_id, more) => {
    const answer = await new Promise((resolve, reject) => {
      const done = (error, output) => (error ? reject(error) : resolve(output))
      const { stdin } = execFile(HOOK, ["client", "opencode"], { cwd: directory }, done)
      stdin.on("error", reject).end(JSON.stringify({ hook_event_name, session_id, cwd: directory, ...more }))
    })
    const { refusal = "", context = [], notices = [] } = JSON.parse(answer || "{}")
    notices.forEach(show)
    return { refusal, context }
  }
  const show = (message) => client.tui.showToast({ body: { message, variant: "warning" } }).catch(() => {})
  // Only a failure before a tool may stop work.
  const tell = (...event) => ask(...event).catch(() => ({ context: [] }))
  const call = (input, tool_input) => ({ tool_name: input.tool, tool_use_id: input.callID, tool_input })

  return {
    "chat.message": async ({ sessionID }) => {
      // The system prompt is not kept, so a resumed session starts as a cleared one does.
      if (!laws.has(sessionID)) laws.set(sessionID, (await tell("SessionStart", sessionID, { source: "clear" })).context)
      laws.get(sessionID).push(...(await tell("UserPromptSubmit", sessionID)).context)
    },
    "experimental.chat.system.transform": async ({ sessionID }, { system }) => {
      system.push(...(laws.get(sessionID) ?? []))
    },
    "tool.execute.before": async (input, { args }) => {
      const { refusal } = await ask("PreToolUse", input.sessionID, call(input, args))
      if (refusal) throw new Error(refusal)
    },
    "tool.execute.after": async (input, result) => {
      const shown = { ...result?.metadata?.display, text: undefined }
      const { context } = await tell("PostToolUse", input.sessionID, { ...call(input, input.args), shown })
      for (const text of context) {
        if (result.content) result.content.push({ type: "text", text })
        else result.output += `\n\n${text}`
      }
    },
    event: async ({ event: { type, properties } }) => {
      if (type !== "session.idle") return
      const { refusal } = await tell("Stop", properties.sessionID)
      if (refusal) show(refusal)
    },
  }
}
