"""Opening the model that the settings name, importing only the runtime that it needs."""

from pathlib import Path

from goodword.config import Config
from goodword.domain.errors import missing_extra
from goodword.nlp.model import Model


def open_model(config: Config) -> Model:
    if config.triton.address:
        with missing_extra("cluster"):
            from goodword.nlp.triton import TritonModel

        return TritonModel(config.triton)
    from goodword.nlp.local import LocalModel
    from goodword.nlp.methods.model import open_folder

    if not config.model:
        return LocalModel()
    folder = Path(config.model)
    is_path = folder.exists() or folder.is_absolute() or config.model.startswith((".", "~"))
    if is_path and not (folder / "config.json").exists():
        return open_folder(folder)
    with missing_extra("train"):
        from goodword.nlp.hub import HubModel

    return HubModel(config.model, LocalModel())
