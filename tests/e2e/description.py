"""Holds requests and answers to an OpenAPI description."""

import re
from urllib.parse import parse_qs, urlsplit

import jsonschema

METHODS = ("get", "post", "put", "delete")


def maps_in(value):
    """Every JSON object in the value, at any depth."""
    if isinstance(value, dict):
        yield value
        value = list(value.values())
    if isinstance(value, list):
        for child in value:
            yield from maps_in(child)


class Description:
    def __init__(self, document):
        self.document = document
        self.operations = {(method.upper(), path): item[method]
                           for path, item in document["paths"].items() for method in METHODS if method in item}
        self._resolver = jsonschema.RefResolver.from_schema(document)

    def resolve(self, value):
        return self._resolver.resolve(value["$ref"])[1] if "$ref" in value else value

    def parameters(self, route, place):
        listed = self.document["paths"][route[1]].get("parameters", []) + self.operations[route].get("parameters", [])
        return {parameter["name"] for parameter in map(self.resolve, listed) if parameter["in"] == place}

    def route_of(self, method, target):
        [route] = [route for route in self.operations
                   if route[0] == method and re.fullmatch(re.sub(r"{\w+}", "[^/]+", route[1]), urlsplit(target).path)]
        return route

    def check_request(self, route, target, body, content_type):
        given = set(parse_qs(urlsplit(target).query, keep_blank_values=True))
        assert given <= self.parameters(route, "query"), target
        if body is None:
            assert not self.operations[route].get("requestBody", {}).get("required"), route
        else:
            self._validator(self.operations[route]["requestBody"]["content"][content_type]["schema"]).validate(body)

    def check_response(self, route, response):
        responses = self.operations[route]["responses"]
        # Any route may give these. Other statuses must be listed.
        general = response.status in (400, 401, 403, 413, 431, 503, 504)
        described = self.resolve(responses["default" if general else str(response.status)])
        content_type = response.headers.get_content_type()
        self.check(described["content"][content_type]["schema"],
                   response.json() if content_type == "application/json" else response.text)
        assert "Link" not in response.headers or "Link" in described.get("headers", {}), route

    def check(self, schema, value):
        self._validator(schema).validate(value)
        undescribed = set(self._undescribed([schema], value, ""))
        assert not undescribed, f"the description lacks {sorted(undescribed)}"

    def _validator(self, schema):
        return jsonschema.Draft202012Validator(schema, resolver=self._resolver)

    def _applying(self, schema, value):
        yield schema
        parts = [self.resolve(schema)] if "$ref" in schema else []
        for part in parts + schema.get("allOf", []) + schema.get("anyOf", []) + schema.get("oneOf", []):
            if self._validator(part).is_valid(value):
                yield from self._applying(part, value)

    def _undescribed(self, schemas, value, path):
        """The description leaves answers open, so that a client survives a new member. Validation thus misses these."""
        schemas = [part for schema in schemas if schema is not True for part in self._applying(schema, value)]
        if all(set(schema) <= {"description"} for schema in schemas):
            return  # It is described as any JSON.
        if isinstance(value, list):
            for item in value:
                yield from self._undescribed([s["items"] for s in schemas if "items" in s], item, f"{path}[]")
        elif isinstance(value, dict):
            for name, member in value.items():
                found = [s.get("properties", {}).get(name, s.get("additionalProperties")) for s in schemas]
                if found := [schema for schema in found if schema not in (None, False)]:
                    yield from self._undescribed(found, member, f"{path}.{name}")
                else:
                    yield f"{path}.{name}"
