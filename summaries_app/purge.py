from sessions_app.models import Session
from summaries_app.models import Fold, Spend


def purge(session: Session) -> None:
    """With its leases gone, any call still running for the session is aborted."""
    folds = Fold.objects.filter(session=session)
    # Waits for a worker that is committing an extract, so that nothing it writes is left behind.
    list(folds.select_for_update().values_list("pk"))
    folds.delete()
    Spend.objects.filter(session=session).update(session=None)
