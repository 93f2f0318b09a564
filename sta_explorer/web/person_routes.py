"""The route by which a browser takes on the person that another browser is."""

from flask import Blueprint, Response, jsonify, request

from sta_explorer.components.shared.context import current_runs
from sta_explorer.service.errors import NotFoundError
from sta_explorer.service.state.work import PERSON_PATTERN
from sta_explorer.web.access import PERSON_COOKIE, Access, set_cookie


def person_routes(access: Access) -> Blueprint:
    routes = Blueprint("person", __name__)

    # Beside the pages and not under api/, as a cookie goes to the folder of whatever set it.
    @routes.post("/person")
    def use_code() -> Response:
        """The body is the code. No link does this, or one could make its reader someone else."""
        code = "".join(request.get_data(as_text=True).lower().split())
        if not (PERSON_PATTERN.fullmatch(code) and current_runs().work.is_known(code)):
            raise NotFoundError("Nobody on this server has that code. Check it, and try again.")
        response = jsonify(ok=True)
        set_cookie(response, access, PERSON_COOKIE, code)
        return response

    return routes
