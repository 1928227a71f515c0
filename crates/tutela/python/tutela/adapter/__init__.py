"""What the Gymnasium and PettingZoo adapters share."""

from importlib.util import find_spec

if missing := [name for name in ("gymnasium", "PIL", "tomli_w") if find_spec(name) is None]:
    raise ImportError(f"the adapters need {', '.join(missing)}: pip install 'tutela[gymnasium]'")
