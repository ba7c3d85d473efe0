from summaries_app.configuration.models import BackendSettings, SummarySettings
from summaries_app.models.folds import Chunk, Fold, LedgerText, Viewer
from summaries_app.models.spend import Spend

__all__ = ["BackendSettings", "Chunk", "Fold", "LedgerText", "Spend", "SummarySettings", "Viewer"]
