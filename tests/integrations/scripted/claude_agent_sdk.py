"""A program for the sandbox: each line of its input is a prompt, and each result is printed as a line of JSON."""

import asyncio
import json
import sys

from claude_agent_sdk import ClaudeAgentOptions, ClaudeSDKClient, ResultMessage

from compactor.integrations import compactor_hooks


async def main(options, resume):
    hooks = compactor_hooks(**options)
    settings = ClaudeAgentOptions(hooks=hooks, setting_sources=["user"], allowed_tools=["Bash", "Agent"], resume=resume)
    async with ClaudeSDKClient(settings) as client:
        while line := await asyncio.to_thread(sys.stdin.readline):
            await client.query(json.loads(line))
            async for message in client.receive_response():
                if isinstance(message, ResultMessage):
                    print(json.dumps({"session": message.session_id, "result": message.result}), flush=True)


asyncio.run(main(*json.loads(sys.argv[1])))
