"""replay."""

from typing import Annotated, Any

import typer

from crosspoll_cli.connection import gateway
from crosspoll_cli.output import AsJson, print_json, progress_bar, say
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
    what_if: Annotated[
        list[str] | None,
        typer.Option(metavar="CONFIG", help="Rerun the rails under a YAML file, or KEY=VALUE."),
    ] = None,
    user: Annotated[str | None, typer.Option(help="With --what-if: only this user.")] = None,
    as_json: AsJson = False,
) -> None:
    """Check or rebuild the projections, or ask what if. Nothing is sent."""
    if verify + rebuild + bool(what_if) != 1:
        raise Problem("Give one of --verify, --rebuild and --what-if CONFIG.")
    if (what_if and service) or (user and not what_if):
        raise Problem("A service goes with --verify or --rebuild, and --user with --what-if.")
    if what_if:
        from crosspoll_cli.what_if_report import report  # It loads every service's rules.

        return report(what_if, user, as_json=as_json)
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
    results = []
    with gateway() as client, progress_bar() as bar:
        task = bar.add_task("Starting", total=None)
        for report in client.stream(
            "POST", f"/replay/{operation}", params={"service": service}, timeout=None
        ):
            if "checkpoint" in report:
                results.append(report)
            else:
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
        f"{table['table']}: {table['differing']} differ, such as {' '.join(table['examples'])}"
        if table["differing"]
        else f"{table['table']}: {table['rows']}"
        for table in result["tables"]
    )
    verdict = "equal" if result["equal"] else "DIFFERENT"
    return f"{heading} {verdict} at event {result['checkpoint']} ({tables})"
