import typer

from crosspoll_cli.commands import experience, interests, prompts, trust

app = typer.Typer()
group = typer.Typer(no_args_is_help=True, help="See and steer what is learned while you are away.")
app.add_typer(group, name="learning")
for part in (interests, trust, experience, prompts):
    group.add_typer(part.app)
