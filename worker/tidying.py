from annotator.archive import restoring
from annotator.corpus import services as corpus
from annotator.corpus import staging
from annotator.jobs import services as jobs
from annotator.kb import services as kb


def tidy_imports() -> None:
    """Removes what imports have left behind, however they ended."""
    kb.discard_drafts()
    corpus.discard_drafts()
    staging.discard_expired()
    restoring.discard_drafts()
    jobs.discard_finished_uploads()
