"""Writes the table of EC2 instance types that schedlint embeds.

    aws ec2 describe-instance-types > types.json
    python3 tools/instance_types.py types.json --source EC2 --date 2026-12-07 > src/model/ec2/instance_types.csv

The input may also be a map from each type's name to its description, and may be gzipped.
`row_of` in src/model/ec2/instance_type.rs makes the same columns from a user's own file.
"""

from __future__ import annotations

import argparse
import datetime
import gzip
import json
from pathlib import Path
from typing import Any

Json = dict[str, Any]

ARCHITECTURES = {"x86_64": "amd64", "arm64": "arm64"}


def read(path: Path) -> list[Json]:
    raw = path.read_bytes()
    document = json.loads(gzip.decompress(raw) if path.suffix == ".gz" else raw)
    return list(document.get("InstanceTypes") or document.values())


def kebab(name: str) -> str:
    return name.lower().replace(" ", "-")


def only(devices: list[Json]) -> Json:
    """Karpenter labels a type by its devices only if they are all of one kind."""
    return devices[0] if len(devices) == 1 else {}


def row(info: Json) -> dict[str, object] | None:
    """None for a type that cannot be a Kubernetes node, such as a Mac."""
    processor, network = info["ProcessorInfo"], info["NetworkInfo"]
    known = [ARCHITECTURES[each] for each in processor["SupportedArchitectures"] if each in ARCHITECTURES]
    if not known:
        return None
    cards, ebs, disks = network["NetworkCards"], info.get("EbsInfo", {}), info.get("InstanceStorageInfo", {})
    gpu = only(info.get("GpuInfo", {}).get("Gpus", []))
    neuron = only(info.get("NeuronInfo", {}).get("NeuronDevices", []))
    other_accelerator = only(info.get("InferenceAcceleratorInfo", {}).get("Accelerators", []))
    accelerator = neuron | {"Manufacturer": "aws"} if neuron else other_accelerator
    is_ebs_optimized = ebs.get("EbsOptimizedSupport") == "default"
    return {
        "name": info["InstanceType"],
        "arch": known[0],
        "interfaces": cards[network["DefaultNetworkCardIndex"]]["MaximumNetworkInterfaces"],
        "addresses": network["Ipv4AddressesPerInterface"],
        "efa": network.get("EfaInfo", {}).get("MaximumEfaInterfaces", ""),
        "neuron-cores": neuron.get("CoreInfo", {}).get("Count", ""),
        "cpu": info["VCpuInfo"]["DefaultVCpus"],
        "memory": info["MemoryInfo"]["SizeInMiB"],
        "cpu-manufacturer": kebab(processor.get("Manufacturer", "")),
        "cpu-sustained-clock-speed-mhz": round(processor.get("SustainedClockSpeedInGhz", 0) * 1000),
        "hypervisor": info.get("Hypervisor", ""),
        "ebs-bandwidth": ebs["EbsOptimizedInfo"]["MaximumBandwidthInMbps"] if is_ebs_optimized else "",
        "network-bandwidth": round(sum(card.get("BaselineBandwidthInGbps", 0) for card in cards) * 1000) or "",
        "encryption-in-transit-supported": str(network.get("EncryptionInTransitSupported", False)).lower(),
        "local-nvme": disks.get("TotalSizeInGB", "") if disks.get("NvmeSupport") != "unsupported" else "",
        "gpu-name": kebab(gpu.get("Name", "")),
        "gpu-manufacturer": kebab(gpu.get("Manufacturer", "")),
        "gpu-count": gpu.get("Count", ""),
        "gpu-memory": gpu.get("MemoryInfo", {}).get("SizeInMiB", ""),
        "accelerator-name": kebab(accelerator.get("Name", "")),
        "accelerator-manufacturer": kebab(accelerator.get("Manufacturer", "")),
        "accelerator-count": accelerator.get("Count", ""),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("file", type=Path, help="what DescribeInstanceTypes answered")
    parser.add_argument("--source", required=True, help="whom to credit")
    parser.add_argument("--date", required=True, type=datetime.date.fromisoformat, help="the date of the data")
    args = parser.parse_args()
    rows = sorted(filter(None, map(row, read(args.file))), key=lambda each: str(each["name"]))
    print("# Amazon EC2's DescribeInstanceTypes data. Written by tools/instance_types.py; do not edit.")
    print(f"# Source: {args.source}")
    print(f"# Date: {args.date}")
    print("# " + ",".join(rows[0]))
    for each in rows:
        print(",".join(map(str, each.values())).rstrip(","))


if __name__ == "__main__":
    main()
