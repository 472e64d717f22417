"""replay."""

from typing import Annotated, Any

import typer
from rich.console import Console
from rich.progress import Progress

from crosspoll_cli.connection import gateway
from crosspoll_cli.output import AsJson, print_json, say
from crosspoll_common.errors import Problem

app = typer.Typer()


@app.command()
def replay(
    service: Annotated[str | None, typer.Argument(help="Only this service.")] = None,
    verify: Annotated[
        bool, typer.Option("--verify", help="Rebuild aside, and compare with what is live.")
    ] = False,
    rebuild: Annotated[
        bool,
        typer.Option("--rebuild", help="Rebuild aside, and put that in place of what is live."),
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Check the projections against the log, or rebuild them. Nothing is decided or sent again."""
    if verify + rebuild != 1:
        raise Problem("Give one of --verify and --rebuild.")
    results = _run("verify" if verify else "rebuild", service)
    if as_json:
        print_json(results)
    else:
        for result in results:
            say(_summary(result))
    if differing := [result["service"] for result in results if result.get("equal") is False]:
        raise Problem(
            f"What is live differs from the log in: {', '.join(differing)}. "
            "`crosspoll replay --rebuild` puts that right."
        )


def _run(operation: str, service: str | None) -> list[dict[str, Any]]:
    results, errors = [], Console(stderr=True)
    with (
        gateway() as client,
        Progress(console=errors, transient=True, disable=not errors.is_terminal) as bar,
    ):
        task = bar.add_task("Starting", total=None)
        for report in client.stream("POST", f"/replay/{operation}", params={"service": service}):
            if "checkpoint" in report:
                results.append(report)
            elif "position" in report:
                bar.update(
                    task,
                    description=report["service"],
                    completed=report["position"],
                    total=report["end"],
                )
    return results


def _summary(result: dict[str, Any]) -> str:
    heading = f"{result['service']:<10}"
    if "equal" not in result:
        return f"{heading} rebuilt up to event {result['checkpoint']}"
    tables = ", ".join(
        f"{table['table']}: {table['differing']} rows differ, such as {' '.join(table['examples'])}"
        if table["differing"]
        else f"{table['rows']} {table['table']}"
        for table in result["tables"]
    )
    verdict = "equal" if result["equal"] else "DIFFERENT"
    return f"{heading} {verdict} at event {result['checkpoint']} ({tables})"
