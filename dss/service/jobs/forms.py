"""The files that a request brings: one as its body, or several as a form. None of them is ever opened by name."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from werkzeug.sansio.multipart import Data, Epilogue, Field, File, MultipartDecoder

from dss.service.replies import Refusal

FORM = "multipart/form-data"


@dataclass(slots=True)
class Part:
    filename: str
    content: bytes = field(default=b"", repr=False)


def form_parts(body: bytes, boundary: str, names: Sequence[str]) -> dict[str, Part]:
    """Flask's own parser would guess at the encoding of a part that has no file name."""
    decoder, hint = MultipartDecoder(boundary.encode()), f"Send a form with these parts: {', '.join(names)}."
    decoder.receive_data(body)
    decoder.receive_data(None)
    parts: dict[str, Part] = {}
    try:
        while not isinstance(event := decoder.next_event(), Epilogue):
            if isinstance(event, Field | File):
                if event.name not in names or event.name in parts:
                    raise Refusal(422, "bad-body", "the form has an unknown part, or one part twice", hint)
                part = parts[event.name] = Part(getattr(event, "filename", "")[-200:] or event.name)
            elif isinstance(event, Data):
                part.content += event.data
    except ValueError:
        raise Refusal(400, "bad-request", "the form is malformed or cut off", hint) from None
    return parts
