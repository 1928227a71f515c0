"""The node's parameters: which robot it is, and how it reaches its agent."""

import json
import os
import socket
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from ..agent import Agent
from ..errors import BadInput
from .mapping import Mapping


@dataclass(frozen=True)
class Settings:
    """An empty text is a parameter that was not given."""

    robot: str = ""
    role: str = ""
    team: str = ""
    hub: str = ""
    token_file: str = ""
    data: str = ""
    socket: str = ""
    timeout_ms: int = 250
    device: str = "cpu"

    def robot_name(self, namespace: str) -> str:
        return self.robot or namespace.strip("/") or socket.gethostname()

    def agent(self, mapping: Mapping, robot: str) -> Agent:
        if self.timeout_ms < 1:
            raise BadInput(f"`timeout_ms` must be at least 1, not {self.timeout_ms}")
        timeout = self.timeout_ms / 1000
        if self.socket:
            if self.hub or self.token_file or self.data:
                raise BadInput("the agent on a `socket` has its own `hub`, `token_file` and `data`")
            return Agent(socket=self.socket, timeout=timeout)
        hub = self.hub or os.environ.get("TUTELA_HUB")
        token = Path(self.token_file).read_text().strip() if self.token_file else None
        token = token or os.environ.get("TUTELA_TOKEN")
        if not hub:
            contact = _local_hub(mapping.hub_folder)
            hub, token = contact["url"], token or contact["token"]
        data = self.data or Path(".tutela-ros", mapping.hub_folder.name, quote(robot, safe=""))
        return Agent(hub, token, data, timeout=timeout)


def _local_hub(folder: Path) -> dict[str, str]:
    try:
        contact: dict[str, str] = json.loads((folder / "hub.json").read_bytes())
    except FileNotFoundError:
        advice = "start `tutela serve` in this folder, or give the parameter `hub`"
        raise BadInput(f"no hub runs in {folder}; {advice}") from None
    return contact
