"""Rules for a notebook."""

from html import escape
from textwrap import indent

from facetry.rules.decision import Decision
from facetry.rules.exports.python import Expression

_WIDTH = 80


class _Folded(Expression):
    """A long gate has a line for each operand."""

    def gate(self, name: str, operands: list[str]) -> str:
        text = super().gate(name, operands)
        return text if len(text) <= _WIDTH or name == "xor" else f"\n{name} ".join(operands)

    def nested(self, text: str) -> str:
        return super().nested(f"\n{indent(text, '    ')}\n" if "\n" in text else text)


def fragment(decision: Decision) -> str:
    """The rules, and under them where they are known."""
    writer, parts = _Folded(decision.space), []
    for label, shape in decision.shapes.items():
        if label is not None:
            parts.append(f"<b>{escape(str(label))}</b>")
        parts.append(f'<pre style="white-space: pre-wrap">{escape(writer.write(*shape))}</pre>')
    where = [f"<code>{escape(v.name)}</code> is {escape(str(v))}" for v in decision.space.variables]
    if decision.assumption is not None:
        where.append(f"<code>{escape(writer.write(*decision.assumption))}</code>")
    parts.append(f"<p><small>Known where {'; '.join(where)}.</small></p>" if where else "")
    # Jupyter would typeset what stands between two dollar signs.
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'
