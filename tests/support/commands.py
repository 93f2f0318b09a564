import json

from click.testing import CliRunner

from sta_explorer.cli import main


def sta(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def sta_json(*arguments):
    result = sta(*arguments, "--json")
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)
