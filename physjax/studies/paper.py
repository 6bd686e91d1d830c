"""What the paper reports (github.com/sehajr-singhs/physics-transformers, commit 31b8d2f)."""

from physjax.laws import BUILT_IN

SIX_LAWS = BUILT_IN[:6]
PHYSICS_WEIGHT = 0.05
FEW_SEEDS = 3

INPUT_CHANNEL_SEEDS = 6
REAL_ERROR, CONTROL_ERROR, INPUT_CHANNEL_P = 0.093, 0.118, 0.0003
SWAP_DRAWS = 12
RESIDUAL_FACTORS = (6, 8)

BENEFIT = dict(
    zip(BUILT_IN, (0.719, 0.340, 0.141, 0.539, -0.407, -0.049, -0.013, -0.134, -0.149, 0.110), strict=True)
)
RHO, RHO_P, LEAVE_ONE_OUT = 0.07, 0.88, -0.58

GENERALIST_ERROR, DEEPONET_ERROR = 0.110, 0.037
GENERALIST_WINS = ("spring", "lc")

PRETRAINING_EPOCHS, FEW_DRAWS, FEW_EPOCHS = 120, 24, 40
FEW_SHOT = {"curve": (0.137, 0.282), "answer": (0.197, 0.580)}  # pretrained, then from scratch
