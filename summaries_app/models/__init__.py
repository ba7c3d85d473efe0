from summaries_app.configuration.models import BackendSettings, SummarySettings
from summaries_app.models.folds import Chunk, Fold, Viewer
from summaries_app.models.spend import Spend

__all__ = ["BackendSettings", "Chunk", "Fold", "Spend", "SummarySettings", "Viewer"]
