"""Device classes, and the CEL that requests for each may carry."""

GPU, NIC, FABRIC = "gpu.nvidia.com", "dra.net", "fabric.example.com"
MIG = "mig.nvidia.com"
G, N, F = (f'device.attributes["{driver}"]' for driver in (GPU, NIC, FABRIC))
MEMORY = f'device.capacity["{GPU}"].memory'

CLASSES = {
    GPU: [f'device.driver == "{GPU}" && {G}.type == "gpu"'],
    MIG: [f'device.driver == "{GPU}"', f'{G}.type == "mig"'],
    "large-gpu": [f'device.driver == "{GPU}"', f'{MEMORY}.compareTo(quantity("40Gi")) >= 0'],
    NIC: [f'device.driver == "{NIC}"'],
    FABRIC: [f'device.driver == "{FABRIC}"'],
    "any": [],
}

GPU_SELECTORS = [
    f'{G}.productName == "NVIDIA A100-SXM4-40GB"',
    f'{G}.architecture in ["Ampere", "Hopper"]',
    f'{G}.architecture != "Turing"',
    f'{G}.productName.lowerAscii().matches("^.*[ah]100.*$")',
    f'{G}.productName.startsWith("NVIDIA")',
    f'{G}["productName"].contains("T4") || {G}.index >= 2',
    f'{G}.productName.split(" ")[0] == "Tesla"',
    f'{G}.productName.find("[0-9]+") == "100"',
    f'{G}.productName.replace("NVIDIA ", "").indexOf("L") == 0',
    f'["L4", "H100"].exists(m, {G}.productName.contains(m))',
    f'sets.contains(["Ampere", "Turing"], [{G}.architecture])',
    f"{G}.index in [0, 2]",
    f"{G}.index % 2 == 1",
    f"{G}.index < 1.5",
    f'string({G}.index) == "1"',
    f"[{G}.index, {G}.numa].max() > 0",
    f"{G}.ecc",
    f"!{G}.ecc",
    f"{G}.ecc ? {G}.index == 0 : {G}.numa == 1",
    f'{MEMORY}.compareTo(quantity("20Gi")) >= 0',
    f'{MEMORY}.compareTo(quantity("80Gi")) >= 0',
    f'{MEMORY}.isGreaterThan(quantity("40G"))',
    f'{MEMORY}.isLessThan(quantity("24Gi"))',
    f'{MEMORY} == quantity("40960Mi")',
    f'{MEMORY}.sub(quantity("16Gi")).isGreaterThan(quantity("0"))',
    f"{MEMORY}.asInteger() > 16000000000",
    f'{G}.cudaComputeCapability.compareTo(semver("8.0.0")) >= 0',
    f"{G}.cudaComputeCapability.major() == 8",
    f'{G}.driverVersion.isGreaterThan(semver("550.9.0"))',
    f'{G}.driverVersion.isLessThan(semver("570.86.15"))',
    f'{G}.driverVersion.isGreaterThan(semver("v550", true))',
    f'cel.bind(g, {G}, g.brand == "Nvidia" && g.index < 3)',
    'device.attributes["resource.kubernetes.io"].pcieRoot == "pci0000:00"',
    # Only some nodes publish `nvlink`. Reading it unguarded is an error, unless the other side of || or && decides.
    f"has({G}.nvlink) && {G}.nvlink",
    f'"nvlink" in {G}',
    f'{G}.exists(k, v, k == "nvlink" && v == true)',
    f"{G}.?nvlink.orValue(false)",
    f"!has({G}.nvlink) || !{G}.nvlink",
    f"{G}.nvlink",
    f'{G}.nvlink || {G}.brand == "Nvidia"',
    f'{G}.nvlink && {G}.architecture == "Hopper"',
    'has(device.attributes["absent.example.com"].model)',
    # Wrong types: unequal for a number, and an error for a version.
    f'{G}.index == "0"',
    f'{G}.cudaComputeCapability == "8.0.0"',
    f'{G}.driverVersion > "550"',
    f'{G}.productName.isLessThan(semver("1.0.0"))',
]

SELECTORS = {
    GPU: GPU_SELECTORS,
    "large-gpu": GPU_SELECTORS,
    MIG: [
        f'{G}.profile == "1g.5gb"',
        f'{G}.profile in ["2g.10gb", "3g.20gb"]',
        f'{MEMORY}.isGreaterThan(quantity("5Gi"))',
    ],
    NIC: [
        f"{N}.rdma == true",
        f"{N}.mtu >= 9000",
        f'{N}.ifName.matches("^eth[0-1]$")',
        f"cel.bind(n, {N}, n.rdma && n.mtu > 1500)",
        f'device.capacity["{NIC}"].bandwidth.compareTo(quantity("100G")) >= 0',
    ],
    FABRIC: [f'{F}.kind == "channel"', f'{F}.firmware.compareTo(semver("2.0.0")) >= 0', f"size({F}) > 1"],
    "any": ['device.driver.endsWith(".com")', f"has({N}.rdma) && {N}.rdma", f'device.driver in ["{GPU}", "{NIC}"]'],
    "gone": ["true"],
}
