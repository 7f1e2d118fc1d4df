"""What the GDSS authors published about their data sets, and a checkpoint does not hold."""

from dataclasses import dataclass, field

from .modelfile import Published


@dataclass(frozen=True)
class DataSet:
    sampler: Published = field(default_factory=Published)
    ema: bool = False
    elements: tuple[int, ...] = ()
    node_counts: str = ""
    """size:graphs for each size that occurs."""


# The sizes are the training splits', but ZINC250k's are those of its validation split.
DATA_SETS = {
    "qm9": DataSet(
        Published("reverse_diffusion", "langevin", 0.2, 0.7),
        elements=(6, 7, 8, 9),
        node_counts="1:3 2:4 3:8 4:26 5:112 6:548 7:2845 8:16141 9:98230",
    ),
    "zinc250k": DataSet(
        Published("reverse_diffusion", "langevin", 0.2, 0.9),
        elements=(6, 7, 8, 9, 15, 16, 17, 35, 53),
        node_counts="6:1 8:3 9:11 10:19 11:70 12:126 13:186 14:293 15:388 16:630 17:860 18:1153 "
        "19:1490 20:1656 21:1979 22:1826 23:2087 24:2238 25:2236 26:1923 27:1522 "
        "28:973 29:767 30:642 31:441 32:346 33:249 34:165 35:105 36:45 37:14 38:1",
    ),
    "community_small": DataSet(
        Published("euler", "langevin", 0.05, 0.7), node_counts="12:21 14:20 16:15 18:13 20:11"
    ),
    "ego_small": DataSet(
        Published("euler", "none", 0.0, 0.0),
        node_counts="4:56 5:32 6:20 7:16 8:9 9:6 10:5 11:4 12:3 13:3 14:1 16:5",
    ),
    "grid": DataSet(
        Published("reverse_diffusion", "langevin", 0.1, 0.7),
        ema=True,
        node_counts="110:1 121:1 130:1 132:1 140:2 143:3 144:1 150:4 156:2 160:1 165:2 168:2 "
        "169:1 170:1 176:2 180:5 190:3 192:2 195:1 196:1 204:3 208:1 209:1 210:1 "
        "216:5 221:3 228:2 234:1 238:2 240:1 247:1 252:3 255:2 266:1 270:2 272:2 "
        "285:1 288:3 304:1 306:3 324:2 342:2",
    ),
    "enzymes": DataSet(
        Published("s4", "none", 0.15, 0.7),
        ema=True,
        node_counts="10:2 11:5 12:12 13:6 14:11 15:8 16:6 17:4 18:13 19:10 20:13 21:14 22:13 23:8 "
        "24:18 25:15 26:19 27:19 28:16 29:10 30:10 31:5 32:12 33:10 34:12 35:6 36:8 "
        "37:9 38:13 39:13 40:16 41:13 42:19 43:5 44:18 45:4 46:9 47:4 48:13 49:3 50:8 "
        "51:5 52:7 54:2 55:3 56:2 57:3 58:1 60:4 62:2 64:1 66:3 74:1 96:1 121:1 123:1 "
        "125:1",
    ),
}

# Their second ZINC250k model, with attention in ScoreNetworkX, has its own setting.
ZINC250K_ATTENTION = Published("reverse_diffusion", "langevin", 0.2, 0.8)
