"""The options that set up a duel. They are named as the fields of its Settings are."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from craftlab.combat.settings import Settings

POLICY_HELP = "A training or checkpoint folder, champion, champion:N, intent:NAME or scripted:NAME."
Policy = Annotated[str, typer.Argument(metavar="POLICY", help=POLICY_HELP)]

Weapon = Annotated[
    str | None, typer.Option(metavar="ITEM", help="fist, or a sword or an axe. [default: diamond_sword]")
]
Armour = Annotated[str | None, typer.Option(metavar="KIND", help="A full set, or none. [default: iron]")]
Shield = Annotated[bool | None, typer.Option("--shield", help="Both carry a shield.")]
Sharpness = Annotated[int | None, typer.Option(metavar="LEVEL", help="0 to 5.")]
Knockback = Annotated[int | None, typer.Option(metavar="LEVEL", help="0 to 2.")]
Protection = Annotated[int | None, typer.Option(metavar="LEVEL", help="0 to 4, on each piece.")]
ArenaSize = Annotated[int | None, typer.Option(metavar="BLOCKS", help="6 to 128. [default: 24]")]
MatchSeconds = Annotated[int | None, typer.Option(metavar="N", help="When a match is drawn. [default: 60]")]
Regeneration = Annotated[bool | None, typer.Option(help="Natural regeneration. [default: on]")]


def given_settings(context: typer.Context) -> dict[str, Any]:
    from craftlab.combat.settings import Settings

    return {
        name: value for name, value in context.params.items() if name in Settings.model_fields and value is not None
    }


def settings(context: typer.Context) -> "Settings":
    from craftlab.combat.settings import Settings

    return Settings.checked(**given_settings(context))
