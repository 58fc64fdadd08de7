"""The WSGI application: its routes, and errors as JSON."""

from dataclasses import asdict
from functools import partial

from flask import Flask, Response, jsonify, render_template, request
from flask.typing import ResponseReturnValue
from pydantic import ValidationError
from werkzeug.exceptions import HTTPException, NotFound, RequestEntityTooLarge

from modeling.errors import InputError
from tightlink.api import Linker
from tightlink.serving import access, linking, reconciliation
from tightlink.serving.catalogue import Catalogue
from tightlink.serving.limits import MAX_BODY_BYTES

HEADERS = {
    "Access-Control-Allow-Origin": "*",
    "Access-Control-Allow-Methods": "GET, POST, OPTIONS",
    "Access-Control-Allow-Headers": "Authorization, Content-Type, X-Requested-With",
    "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


def create_app(linker: Linker, token: str | None = None) -> Flask:
    app = Flask(__name__, static_folder=None)
    app.config.update(MAX_CONTENT_LENGTH=MAX_BODY_BYTES, MAX_FORM_MEMORY_SIZE=MAX_BODY_BYTES)
    app.url_map.strict_slashes = app.url_map.merge_slashes = False
    app.wsgi_app = access.under_token_prefix(app.wsgi_app)  # type: ignore[method-assign, assignment]
    if token is not None:
        access.check_token(token)
        app.before_request(partial(access.require_token, token))
    app.after_request(_with_headers)
    app.register_error_handler(HTTPException, _refused)
    app.register_error_handler(ValidationError, _malformed)
    app.register_error_handler(InputError, lambda error: ({"error": str(error)}, 400))
    catalogue = Catalogue(linker)

    @app.get("/")
    def card() -> ResponseReturnValue:
        root = access.root_url()
        return {"card": asdict(linker.card), "link": f"{root}link", "reconcile": f"{root}reconcile"}

    @app.post("/link")
    def link() -> ResponseReturnValue:
        return linking.link(linker, request.get_data())

    @app.route("/reconcile", methods=["GET", "POST"])
    def reconcile() -> ResponseReturnValue:
        if "queries" in request.values:
            return reconciliation.reconcile(linker, request.values["queries"])
        if request.method == "POST":
            raise InputError("Post a form whose field 'queries' holds the batch as JSON.")
        return catalogue.manifest(f"{access.root_url()}reconcile")

    @app.get("/reconcile/suggest/<any(entity, type, property):kind>")
    def suggest(kind: str) -> ResponseReturnValue:
        prefix, cursor = request.args.get("prefix", ""), request.args.get("cursor", 0, int)
        return {"result": catalogue.suggest(kind, prefix, cursor)}

    @app.get("/reconcile/entity")
    def entity() -> ResponseReturnValue:
        if (found := linker.entities.get(request.args.get("id", ""))) is None:
            raise NotFound("There is no entity with that id.")
        return render_template("entity.html", entity=found)

    return app


def _with_headers(response: Response) -> Response:
    response.headers.update(HEADERS)
    return response


def _refused(error: HTTPException) -> ResponseReturnValue:
    message = error.description
    if message == RequestEntityTooLarge.description:
        message = f"A request may be {MAX_BODY_BYTES // 2**20} MB at most; send this in parts."
    elif message == NotFound.description:
        message = "There is nothing at this address; use /link or /reconcile."
    headers = [header for header in error.get_headers() if header[0] != "Content-Type"]
    return jsonify(error=message), error.code or 500, headers


def _malformed(error: ValidationError) -> ResponseReturnValue:
    fault = error.errors(include_url=False, include_input=False)[0]
    place = ".".join(map(str, fault["loc"]))[:200]
    return {"error": f"{place}: {fault['msg']}." if place else f"{fault['msg']}."}, 400
