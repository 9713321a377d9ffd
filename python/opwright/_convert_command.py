"""`opwright convert` with a .py plug-in. The native command passes its options as KEY=VALUE."""

import sys
import traceback
from typing import Any

from opwright.aot import AotConverter, RegistryContext
from opwright.errors import Error


def convert(words: list[str]) -> str:
    pairs = [word.partition("=")[::2] for word in words]
    settings: dict[str, Any] = {key: value for key, value in pairs if key != "plugin"}
    settings["ops"] = [value for key, value in pairs if key == "ops"] or None
    context = RegistryContext(allow_override=settings.pop("allow_override", None) is not None)
    for key, path in pairs:
        if key == "plugin":
            context.load_plugin(path)
    return AotConverter(settings.pop("config", None), context, **settings).convert()


def main() -> int:
    try:
        summary = convert(sys.argv[1:])
    except Error as error:
        print(f"opwright: {error}", file=sys.stderr)
        return error.exit_code
    except KeyboardInterrupt:
        return 130
    except Exception:
        print(f"opwright: a plug-in failed:\n{traceback.format_exc()}", end="", file=sys.stderr)
        return Error.exit_code
    sys.stdout.flush()
    sys.stdout.buffer.write(summary.encode(errors="surrogateescape"))
    return 0


if __name__ == "__main__":
    sys.exit(main())
