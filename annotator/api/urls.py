from django.urls import include, path
from drf_spectacular.views import SpectacularAPIView

from annotator.api import (
    accounts,
    answers,
    entities,
    export_urls,
    import_urls,
    jobs,
    labeling,
    members,
    projects,
    review,
    training_urls,
)

app_name = "api"

project_patterns = [
    path("", projects.ProjectView.as_view(), name="project"),
    path("status/", projects.StatusView.as_view()),
    path("setup/", projects.SetupView.as_view()),
    path("guidelines/", projects.GuidelinesView.as_view()),
    path("members/", members.MembersView.as_view()),
    path("members/<int:user_id>/", members.MemberView.as_view(), name="member"),
    path("invitations/", members.InvitationsView.as_view()),
    path("invitations/<int:invitation_id>/", members.InvitationView.as_view()),
    path("effort/", members.EffortView.as_view()),
    path("kb/download/", entities.KnowledgeBaseFileView.as_view(), name="kb-download"),
    *import_urls.project_patterns,
    *export_urls.project_patterns,
    path("jobs/", jobs.JobsView.as_view()),
    path("next/", labeling.NextView.as_view(), name="next"),
    path("undo/", labeling.UndoView.as_view()),
    path("entities/", entities.EntitiesView.as_view()),
    path("proposals/", entities.ProposalsView.as_view()),
    path("proposals/<int:proposal_id>/", entities.ProposalView.as_view()),
    path("answers/", answers.AnswersView.as_view()),
    path("achievement/", answers.AchievementView.as_view()),
    path("labels/", review.LabelsView.as_view()),
    path("labels/<int:label_id>/decision/", review.DecisionView.as_view()),
    path("reviews/", review.ReviewsView.as_view()),
    path("agreement/", review.AgreementView.as_view()),
    *training_urls.project_patterns,
]

urlpatterns = [
    path("projects/", projects.ProjectsView.as_view()),
    path("projects/<int:project_id>/", include(project_patterns)),
    path("assignments/<int:assignment_id>/answer/", labeling.AnswerView.as_view()),
    path("assignments/<int:assignment_id>/", labeling.AssignmentView.as_view()),
    path("assignments/<int:assignment_id>/document/", labeling.DocumentView.as_view()),
    path("assignments/<int:assignment_id>/mentions/", labeling.MentionsView.as_view()),
    *export_urls.site_patterns,
    path("join/", members.JoinView.as_view()),
    path("jobs/<int:job_id>/", jobs.JobView.as_view()),
    path("jobs/<int:job_id>/retry/", jobs.RetryView.as_view()),
    path("jobs/<int:job_id>/cancel/", jobs.CancelView.as_view()),
    path("jobs/<int:job_id>/download/", jobs.DownloadView.as_view(), name="download"),
    path("account/", accounts.AccountView.as_view()),
    path("tokens/", accounts.TokensView.as_view()),
    path("tokens/<int:token_id>/", accounts.TokenView.as_view()),
    path("accounts/", accounts.AccountsView.as_view()),
    path("accounts/<int:user_id>/reset-link/", accounts.ResetLinkView.as_view()),
    path("forgotten-password/", accounts.ForgottenPasswordView.as_view()),
    path("reset/", accounts.ResetView.as_view()),
    path("schema/", SpectacularAPIView.as_view()),
]
