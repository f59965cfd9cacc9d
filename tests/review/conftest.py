from ..product.conftest import cardsim, in_empty_folder  # noqa: F401
