"""Short ways to write patches in tests."""

from typing import Any

Block = dict[str, Any]


def block(kind: str, settings: dict[str, Any] | None = None, **inputs: Any) -> Block:
    return {"type": kind, "in": inputs} | ({"set": settings} if settings else {})


def expr(code: str, edge: str = "clamp", **inputs: Any) -> Block:
    return block("math.expr", {"code": code, "edge": edge}, **inputs)


def body(blocks: dict[str, Block], **outputs: Any) -> dict[str, Any]:
    return {"blocks": blocks, "outputs": outputs}


def knob(value: Any, kind: str | None = None) -> dict[str, Any]:
    return {"value": value} | ({"type": kind} if kind else {})
