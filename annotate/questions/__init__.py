"""The kinds of question. Each is a folder here, and nothing outside asks which one it has."""

DEFAULT_KIND = "choice"
KINDS = {
    "choice": "annotate.questions.choice.question:Choice",
    "several": "annotate.questions.several.question:Several",
    "number": "annotate.questions.number.question:Number",
    "text": "annotate.questions.text.question:FreeText",
    "spans": "annotate.questions.spans.question:Spans",
    "boxes": "annotate.questions.boxes.question:BoxesQuestion",
    "pairwise": "annotate.questions.pairwise.question:Pairwise",
    "ranking": "annotate.questions.ranking.question:RankingQuestion",
    "best-worst": "annotate.questions.best_worst.question:BestWorst",
}
