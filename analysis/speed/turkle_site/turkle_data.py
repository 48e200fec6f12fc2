"""Fills Turkle's database or reads it back, in Turkle's own environment. JSON in, JSON out."""

import json
import sys

import django


def fill(page: str, hits: int, places: int, workers: int) -> list[str]:
    from django.contrib.auth.models import User
    from django.core.management import call_command
    from django.test import Client
    from turkle.models import Batch, Project, Task

    call_command("migrate", verbosity=0)
    project = Project.objects.create(name="Load", html_template=page, assignments_per_task=places)
    batch = Batch.objects.create(name="Load", project=project, assignments_per_task=places)
    Task.objects.bulk_create(
        Task(batch=batch, input_csv_fields={"number": str(number)}) for number in range(hits)
    )
    sessions = []
    for number in range(workers):
        client = Client()
        client.force_login(User.objects.create(username=f"worker{number}"))
        sessions.append(client.cookies["sessionid"].value)
    return sessions


def read() -> list[list[object]]:
    from turkle.models import TaskAssignment

    return [
        [str(row.id), str(row.task_id), str(row.assigned_to_id), row.answers or {}]
        for row in TaskAssignment.objects.all()
    ]


if __name__ == "__main__":
    django.setup()
    request = json.load(sys.stdin)
    json.dump(fill(**request) if request else read(), sys.stdout)
