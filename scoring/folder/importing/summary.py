"""An import in words, for its organiser."""

from scoring.data.phrases import counted
from scoring.folder.importing.import_split import ImportResult


def import_summary(result: ImportResult) -> list[tuple[str, str]]:
    """Return headings, each with what was read or made. Some of it is secret."""
    manifest, columns = result.manifest, result.columns
    sides = f"by the column {columns.usage}" if columns.usage else f"drawn by {columns.group or 'query'}"
    sizes = ", ".join(f"{name} {count:,}" for name, count in result.sizes.items() if count)
    rows = {
        "Task": manifest.posed_task.title,
        "Headline": manifest.metrics[0],
        "Extra columns": "; ".join(manifest.metrics[1:]),
        "Query": ", ".join(columns.query),
        "Item": columns.item,
        "Value": ", ".join(columns.values),
        "Group": columns.group,
        "Part": columns.part,
        "Queries": f"{sizes}, {sides}",
        **{
            name.capitalize(): counted(manifest.counts[name], "row") if manifest.counts[name] else "none"
            for name in ("training", "probe")
        },
        "Scale": manifest.scale and f"{manifest.scale[0]:g} to {manifest.scale[1]:g}",
        "Teams send": ",".join(manifest.posed_task.submission_columns),
        "Public files": ", ".join(manifest.checksums),
        "Leak audit": counted(len(result.findings), "finding") if result.findings else "nothing found",
    }
    return [(heading, text) for heading, text in rows.items() if text]
