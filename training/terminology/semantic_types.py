"""UMLS semantic types and groups, and the types that MeSH tree numbers stand for."""

from collections.abc import Iterable

_TYPES_BY_GROUP = {
    "ACTI": (51, 52, 53, 54, 55, 56, 57, 64, 66),
    "ANAT": (17, 18, 21, 22, 23, 24, 25, 26, 29, 30, 31),
    "CHEM": (103, 104, 109, 110, 111, 114, 115, 116, *range(118, 128), 129, 130, 131, 192, 195, 196, 197, 200),
    "CONC": (77, 78, 79, 80, 81, 82, 89, 102, 169, 170, 171, 185),
    "DEVI": (74, 75, 203),
    "DISO": (19, 20, 33, 37, 46, 47, 48, 49, 50, 184, 190, 191),
    "GENE": (28, 85, 86, 87, 88),
    "GEOG": (83,),
    "LIVB": (1, 2, 4, 5, 7, 8, *range(10, 17), *range(96, 102), 194, 204),
    "OBJC": (71, 72, 73, 167, 168),
    "OCCU": (90, 91),
    "ORGA": (92, 93, 94, 95),
    "PHEN": (34, 38, 67, 68, 69, 70),
    "PHYS": (32, 39, 40, 41, 42, 43, 44, 45, 201),
    "PROC": (58, 59, 60, 61, 62, 63, 65),
}
GROUP_OF_TYPE = {f"T{number:03}": group for group, numbers in _TYPES_BY_GROUP.items() for number in numbers}

GENE, PROTEIN = "T028", "T116"

# The longest matching prefix decides. docs/terminology.md prints this table, and a test keeps the two alike.
TREE_PREFIXES = {
    "T017": "A",
    "T029": "A01",
    "T023": "A02 A03 A04 A05 A06 A07 A08 A09 A14 A15 A17",
    "T024": "A10",
    "T025": "A11 A08.675 A08.637 A15.145.229",
    "T026": "A11.284 A20 A21 G05.360.160 G05.360.162",
    "T031": "A12",
    "T018": "A16",
    "T001": "B",
    "T204": "B01",
    "T008": "B01.050",
    "T004": "B01.300",
    "T002": "B01.650 B01.875",
    "T194": "B02",
    "T007": "B03",
    "T005": "B04",
    "T047": "C",
    "T191": "C04",
    "T019": "C16.131",
    "T046": "C23",
    "T184": "C23.888",
    "T037": "C25 C26",
    "T048": "F03",
    "T103": "D",
    "T197": "D01",
    "T196": "D01.268",
    "T109": "D02 D03 D04 D09 D10",
    "T125": "D06",
    "T126": "D08",
    "T116": "D12",
    "T192": "D12.776.543.750 D12.776.826",
    "T129": "D12.776.124.486 D12.776.124.790 D12.776.377.715 D12.644.276.374 D12.776.467.374 D20.215 D23.050",
    "T114": "D13",
    "T123": "D23",
    "T122": "D25",
    "T121": "D26 D27.505",
    "T120": "D27",
    "T060": "E01",
    "T061": "E02 E03 E04 E06",
    "T059": "E01.370.225 E05",
    "T062": "E05.318 N05.715 N06.850.520",
    "T063": "E05.393",
    "T074": "E07",
    "T053": "F01",
    "T041": "F02",
    "T058": "F04 N",
    "T070": "G01 G02 N06",
    "T044": "G02.111 G03",
    "T043": "G04",
    "T045": "G05",
    "T028": "G05.360",
    "T086": "G02.111.570.080 G05.360.080",
    "T087": "G02.111.570.060 G02.111.570.820.709",
    "T039": "G",
    "T038": "G16",
    "T081": "G17 N01",
    "T090": "H01",
    "T091": "H02",
    "T078": "I01 K",
    "T065": "I02",
    "T056": "I03",
    "T073": "J",
    "T168": "G07.203.300 J02",
    "T170": "L V",
    "T098": "M",
    "T093": "N02.278",
    "T092": "N03.540",
    "T083": "Z",
}
_TYPE_OF_PREFIX = {prefix: type_id for type_id, prefixes in TREE_PREFIXES.items() for prefix in prefixes.split()}


def types_of_tree_numbers(tree_numbers: Iterable[str]) -> frozenset[str]:
    types = set()
    for number in tree_numbers:
        prefixes = (number[:length] for length in range(len(number), 0, -1))
        types.add(next((_TYPE_OF_PREFIX[prefix] for prefix in prefixes if prefix in _TYPE_OF_PREFIX), ""))
    return frozenset(types - {""})


def groups_of(types: Iterable[str]) -> list[str]:
    return sorted({GROUP_OF_TYPE[type_id] for type_id in types if type_id in GROUP_OF_TYPE})
