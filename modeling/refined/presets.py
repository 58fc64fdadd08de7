"""How large a network is fine-tuned, and for how long."""

from dataclasses import dataclass

from modeling.settings import Settings

ENGLISH_ROBERTA, MULTILINGUAL_ROBERTA = "FacebookAI/roberta-base", "FacebookAI/xlm-roberta-base"


@dataclass(frozen=True)
class Preset:
    """Lengths are in tokens. `margin` is the context kept on each side of a chunk's mentions.

    `batch` counts chunks, `dimensions` is 0 for the encoder's own size, and `mu` weighs the masked pass.
    `from_kb` and `from_pool` are the most examples that the warm-up takes from each.
    """

    encoder: str
    margin: int = 32
    training_tokens: int = 96
    linking_tokens: int = 128
    description_tokens: int = 32
    description_layers: int = 1
    dimensions: int = 0
    candidates: int = 10
    batch: int = 12
    epochs: int = 3
    from_kb: int = 48
    from_pool: int = 500
    learning_rate: float = 1e-4
    dropout: float = 0.0
    mu: float = 0.1


def preset_of(settings: Settings, *, gpu: bool) -> Preset:
    if settings.preset == "cpu" or (settings.preset == "auto" and not gpu):
        return Preset(settings.encoder_name)
    # Table 3 of the paper. It counts steps in millions, so the epochs and the warm-up are our own.
    return Preset(
        settings.encoder or (ENGLISH_ROBERTA if settings.language == "en" else MULTILINGUAL_ROBERTA),
        margin=100,
        training_tokens=300,
        linking_tokens=300,
        description_layers=2,
        dimensions=300,
        candidates=30,
        batch=56,
        epochs=20,
        from_kb=4000,
        from_pool=2000,
        learning_rate=3e-5,
        dropout=0.05,
    )
