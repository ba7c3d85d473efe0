from summaries_app.models.folds import Chunk, Fold, LedgerText, Viewer
from summaries_app.models.spend import Spend

__all__ = ["Chunk", "Fold", "LedgerText", "Spend", "Viewer"]
