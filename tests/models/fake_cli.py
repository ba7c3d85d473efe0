"""Stands in for an agent's CLI: `fake_cli.py NAME URL ARGUMENT...`.

It passes its prompt to the stand-in model, with what it knows of how it was run, and prints the answer
as the real program does.
"""

import json
import os
import subprocess
import sys
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import urlopen

name, url, *arguments = sys.argv[1:]


def option(*flags):
    return next((arguments[arguments.index(flag) + 1] for flag in flags if flag in arguments), "")


def say(*records):
    print(*(json.dumps(record) for record in records), sep="\n")


def list_models():
    levels = ["low", "high"]
    if "stream-json" in arguments:
        models = [{"value": "haiku"}, {"value": "opus", "supportedEffortLevels": levels}]
        say({"type": "system"}, {"type": "control_response", "response": {"response": {"models": models}}})
    elif "debug" in arguments:
        say(
            {
                "models": [
                    {"slug": "luna", "supported_reasoning_levels": [{"effort": each} for each in levels]}
                ]
            }
        )
    elif "help" in arguments:
        print('  `model`: Which.\n    - "gpt-5-mini"\n\n  `theme`: Which.\n    - "dark"')
    elif name == "gemini":
        say([{"id": "gemini-flash"}])
    else:
        print(
            "provider  model     context  max-out  thinking  images\nlocal     stand-in  128K  16K  yes  no"
        )


def system_prompt():
    if name == "codex":
        return json.loads(Path("../models.json").read_text())["models"][0]["base_instructions"]
    if name == "gemini":
        return Path(os.environ["GEMINI_SYSTEM_MD"]).read_text()
    return option("--system-prompt")


def fail(status, message):
    if name == "claude":
        say({"type": "result", "is_error": True, "api_error_status": status, "result": message})
    elif name == "codex":
        say({"type": "turn.failed", "error": {"message": f"unexpected status {status}: {message}"}})
    elif name == "pi":
        failed = {"role": "assistant", "content": [], "stopReason": "error"}
        return say({"type": "message_end", "message": {**failed, "errorMessage": f"{status}: {message}"}})
    else:
        print(status, message, file=sys.stderr)
    sys.exit(1)


def answer(text, model, sent, received):
    usage = {"input_tokens": sent, "output_tokens": received}
    if name == "claude":
        say({"type": "result", "result": text, "usage": usage, "modelUsage": {model: {}}})
    elif name == "codex":
        item = {"type": "agent_message", "text": text}
        say({"type": "item.completed", "item": item}, {"type": "turn.completed", "usage": usage})
    elif name == "gemini":
        say(
            {
                "response": text,
                "stats": {"models": {model: {"tokens": {"prompt": sent, "candidates": received}}}},
            }
        )
    elif name == "pi":
        message = {
            "role": "assistant",
            "content": [{"text": text}],
            "usage": {"input": sent, "output": received},
        }
        say({"type": "message_end", "message": {**message, "model": model}})
    else:
        print(text)
    if name == "copilot":
        report = {"modelMetrics": {model: {"usage": {"inputTokens": sent, "outputTokens": received}}}}
        Path(option("--usage-output-file")).write_text(json.dumps(report))


def main():
    if {"stream-json", "debug", "help", "--list-models"} & set(arguments):
        return list_models()
    helper = subprocess.Popen(["sleep", "600"])
    body = {
        "model": option("--model"),
        "messages": [
            {"role": "system", "content": system_prompt()},
            {"role": "user", "content": sys.stdin.read()},
        ],
        "run": {
            "arguments": arguments,
            "environment": dict(os.environ),
            "cwd": str(Path.cwd()),
            "pids": [os.getpid(), helper.pid],
        },
    }
    try:
        reply = json.load(urlopen(f"{url}/chat/completions", json.dumps(body).encode()))
    except HTTPError as error:
        return fail(error.code, error.read().decode())
    answer(reply["choices"][0]["message"]["content"], reply["model"], *reply["usage"].values())


main()
