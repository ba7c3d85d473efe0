"""How each provider words a request and its reply, for the stand-in model."""

import json


def text_of(content):
    if isinstance(content, list):
        return "\n".join(part.get("text", "") for part in content)
    return content or ""


def said_by(messages, *roles):
    return "\n".join(text_of(each.get("content")) for each in messages if each.get("role") in roles)


class ChatCompletions:
    def system(self, body):
        return said_by(body["messages"], "system", "developer")

    def text(self, body):
        return said_by(body["messages"], "user")

    def schema(self, body):
        return body.get("response_format", {}).get("json_schema", {}).get("schema")

    def reply(self, call, answer):
        message = {"role": "assistant", "content": answer.text}
        finish = {"end": "stop", "length": "length", "refusal": "content_filter"}[answer.stop]
        if answer.tool:
            function = {"name": answer.tool, "arguments": answer.text}
            message = {"role": "assistant", "tool_calls": [{"index": 0, "id": "c1", "function": function}]}
            message["tool_calls"][0]["type"], finish = "function", "tool_calls"
        return {
            "id": "chatcmpl-1",
            "object": "chat.completion",
            "created": 0,
            "model": call.body.get("model"),
            "choices": [{"index": 0, "message": message, "finish_reason": finish}],
            "usage": {"prompt_tokens": answer.input_tokens, "completion_tokens": answer.output_tokens},
        }

    def events(self, reply):
        [choice] = reply["choices"]
        choice["delta"] = choice.pop("message")
        return f"data: {json.dumps({**reply, 'object': 'chat.completion.chunk'})}\n\ndata: [DONE]\n\n"


class Messages:
    def system(self, body):
        return text_of(body.get("system"))

    def text(self, body):
        return said_by(body["messages"], "user")

    def schema(self, body):
        return body.get("output_config", {}).get("format", {}).get("schema")

    def reply(self, call, answer):
        block = {"type": "text", "text": answer.text}
        stop = {"end": "end_turn", "length": "max_tokens", "refusal": "refusal"}[answer.stop]
        if answer.tool:
            block = {"type": "tool_use", "id": "c1", "name": answer.tool, "input": json.loads(answer.text)}
            stop = "tool_use"
        return {
            "id": "msg_1",
            "type": "message",
            "role": "assistant",
            "model": call.body.get("model"),
            "content": [block],
            "stop_reason": stop,
            "usage": {"input_tokens": answer.input_tokens, "output_tokens": answer.output_tokens},
        }

    def events(self, reply):
        [block] = reply["content"]
        if block["type"] == "text":
            empty, delta = {"text": ""}, {"type": "text_delta", "text": block["text"]}
        else:
            empty = {"input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
        return typed_events(
            {"type": "message_start", "message": {**reply, "content": [], "stop_reason": None}},
            {"type": "content_block_start", "index": 0, "content_block": {**block, **empty}},
            {"type": "content_block_delta", "index": 0, "delta": delta},
            {"type": "content_block_stop", "index": 0},
            {
                "type": "message_delta",
                "delta": {"stop_reason": reply["stop_reason"]},
                "usage": reply["usage"],
            },
            {"type": "message_stop"},
        )


class Responses:
    """OpenAI's newer API, which Codex speaks."""

    def system(self, body):
        return body.get("instructions", "") + said_by(body["input"], "system", "developer")

    def text(self, body):
        return said_by(body["input"], "user")

    def schema(self, body):
        return body.get("text", {}).get("format", {}).get("schema")

    def reply(self, call, answer):
        content = [{"type": "output_text", "text": answer.text}]
        item = {"type": "message", "id": "msg_1", "role": "assistant", "content": content}
        if answer.tool:
            item = {"type": "function_call", "call_id": "c1", "name": answer.tool, "arguments": answer.text}
        usage = {"input_tokens": answer.input_tokens, "output_tokens": answer.output_tokens}
        return {"id": "resp_1", "output": [item], "usage": {**usage, "total_tokens": sum(usage.values())}}

    def events(self, reply):
        return typed_events(
            {"type": "response.created", "response": {"id": reply["id"]}},
            {"type": "response.output_item.done", "item": reply["output"][0]},
            {"type": "response.completed", "response": reply},
        )


class GenerateContent:
    """Gemini's API."""

    def system(self, body):
        return text_of(body.get("systemInstruction", {}).get("parts"))

    def text(self, body):
        return "\n".join(text_of(each["parts"]) for each in body["contents"] if each["role"] == "user")

    def schema(self, body):
        return body.get("generationConfig", {}).get("responseJsonSchema")

    def reply(self, call, answer):
        part = {"text": answer.text}
        if answer.tool:
            part = {"functionCall": {"name": answer.tool, "args": json.loads(answer.text)}}
        finish = {"end": "STOP", "length": "MAX_TOKENS", "refusal": "SAFETY"}[answer.stop]
        usage = {"promptTokenCount": answer.input_tokens, "candidatesTokenCount": answer.output_tokens}
        return {
            "candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": finish}],
            "usageMetadata": {**usage, "totalTokenCount": sum(usage.values())},
        }

    def events(self, reply):
        return f"data: {json.dumps(reply)}\n\n"


def typed_events(*events):
    return "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)


DIALECTS = {
    "/chat/completions": ChatCompletions(),
    "/messages": Messages(),
    "/responses": Responses(),
    "enerateContent": GenerateContent(),
}
