from annotate.tasks.model import parse_task
from annotate.tasks.scaffold import new_task


def asking(settings, prompt="How much?"):
    """Return a task with one question, `n`, that has these lines of task.toml."""
    head = 'name = "sizes"\ntitle = "Sizes"\ndescription = "Guess."\nfields = ["text"]\n'
    question = f'[[questions]]\nname = "n"\nkind = "number"\nprompt = "{prompt}"\n{settings}'
    return parse_task(head + question, new_task("rating").html_source)
