"""Makes the requests that a browser would, without one."""

import json
from contextlib import closing
from functools import cached_property, partial
from http.client import HTTPConnection
from urllib.parse import urlsplit

from werkzeug import Request, Response
from werkzeug.test import Client

from tests.server import eventually


class Caller:
    def __init__(self, target, key=None):
        """`target` is a WSGI application, or the address of a server."""
        if isinstance(target, str):
            target = Request.application(partial(_forward, urlsplit(target).netloc))
        self.client = Client(target)
        self.headers = {"Authorization": f"Bearer {key}"} if key else {}

    def request(self, method, path, headers=(), **rest):
        headers = self.headers | dict(headers)
        return self.client.open(path, method=method, headers=headers, buffered=True, **rest)

    def get(self, path, **rest):
        return self.request("GET", path, **rest)

    @cached_property
    def callbacks(self):
        return [c for c in self.get("/_dash-dependencies").json if not c["clientside_function"]]

    def call(self, callback, values, section="account"):
        """`values` are by component id, or by "id.property"."""

        def part(identifier, name):
            if '"ALL"' in identifier:
                return []
            value = values.get(f"{identifier}.{name}", values.get(identifier))
            if identifier.startswith("{"):
                identifier = json.loads(identifier) | {"section": section}
                value = identifier if name == "id" else values.get("view")
            return {"id": identifier, "property": name, "value": value}

        output = callback["output"]
        named = [] if callback.get("no_output") else output.strip(".").split("...")
        outputs = [part(*each.rsplit(".", 1)) for each in named]
        body = {
            "output": output,
            "outputs": outputs[0] if len(outputs) == 1 else outputs,
            "inputs": [part(each["id"], each["property"]) for each in callback["inputs"]],
            "state": [part(each["id"], each["property"]) for each in callback["state"]],
            "changedPropIds": [],
        }
        return self.request("POST", "/_dash-update-component", json=body)

    def trigger(self, first_input, values, **rest):
        callback = next(c for c in self.callbacks if first_input in c["inputs"][0]["id"])
        return self.call(callback, values, **rest)

    def page(self, path, view=None):
        return self.trigger("address", {"address": {"path": path, "view": view or {}}})

    def press(self, token, action, **values):
        """What the callback sets, by component id."""
        pressed = {"action": action, "query": ""}
        usual = {"pressed": pressed, "token": token, "edited": {"title": "", "note": ""}}
        answer = self.trigger("pressed", usual | values)
        return answer.json.get("sideUpdate", {}) if answer.status_code == 200 else {}

    def send(self, route, content, name="file", **query):
        query = {"name": name} | query
        return self.request("POST", f"/api/{route}", data=content, query_string=query)

    def start(self, archive):
        """The new link's token."""
        answer = self.send("import", archive)
        assert answer.status_code == 200, answer.text
        return answer.json["href"].rpartition("/")[2]

    def is_running(self, token):
        return '"Progress"' in self.status(token)

    def status(self, token):
        return self.trigger("poll", {"poll": 1, "token": token, "stage": [None]}).text

    def finished(self, token):
        """The JSON twin."""
        eventually(lambda: not self.is_running(token))
        twin = self.get(f"/r/{token}.json").json
        assert twin and twin["complete"], self.status(token)
        return twin


def _forward(address, request):
    headers = dict(request.headers)
    with closing(HTTPConnection(address)) as connection:
        connection.request(request.method, request.full_path, request.get_data(), headers)
        answer = connection.getresponse()
        return Response(answer.read(), answer.status, answer.getheaders())
