"""What the compose file needs where no image can be pulled and no container reaches the internet."""

import shutil
from importlib.resources import files
from pathlib import Path

import yaml
from huggingface_hub import snapshot_download

from hearth_modelmgr.embedder import MINILM, MINILM_FILE
from tests.compose.podman import BASE, IMAGE

ZONE = "Asia/Kathmandu"  # a machine on UTC could not show that the zone gets through


def write_override(stack):
    services = yaml.safe_load((stack.checkout / "deploy/docker-compose.yml").read_text())["services"]
    stack.zone_file = Path(str(files("tzdata.zoneinfo") / ZONE))
    changes = {name: _changes(service, stack.zone_file) for name, service in services.items()}
    changes["qdrant"] = {"profiles": ["unavailable"]}
    changes["modelmgr"]["volumes"].append(f"{_embedder_cache(stack.checkout.parent)}:/hub:ro")
    changes["modelmgr"]["environment"] |= {"HF_HUB_CACHE": "/hub", "HF_HUB_OFFLINE": "1"}
    (stack.checkout / "compose.override.yaml").write_text(yaml.safe_dump({"services": changes}))


def _changes(service, zone_file):
    clocks = [mount for mount in service["volumes"] if str(mount).startswith("/etc/localtime:")]
    return {
        "image": IMAGE if "build" in service else BASE,
        "pull_policy": "never",
        "environment": {"HEARTH_QDRANT_URL": ""},
        "volumes": [mount.replace("/etc/localtime", str(zone_file)) for mount in clocks],
    }


def _embedder_cache(folder):
    repository = Path(snapshot_download(MINILM, allow_patterns=["*.json", MINILM_FILE])).parents[1]
    shutil.copytree(repository, folder / "hub" / repository.name, ignore=shutil.ignore_patterns("blobs"))
    for path in (folder / "hub").rglob("*"):
        path.chmod(0o755)
    return folder / "hub"
