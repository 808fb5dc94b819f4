"""What a session learned, as one file that places new rows."""

from activecc.predict.model import Model, load_model

__all__ = ["Model", "load_model"]
