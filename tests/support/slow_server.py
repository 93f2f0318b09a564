"""A server that is slow to answer, for tests of what a person does meanwhile."""


class SlowServer:
    """Keeps back Dash's requests that name the component `element`, until `answer`."""

    def __init__(self, page, element):
        self.page, self.element, self.waiting = page, element, []
        page.route("**/_dash-update-component*", self._hold)

    def _hold(self, route):
        if self.waiting is not None and f'"{self.element}"' in route.request.post_data:
            self.waiting.append(route)
        else:
            route.continue_()

    def wait_for(self, count):
        for _ in range(600):
            if len(self.waiting) >= count:
                return
            self.page.wait_for_timeout(50)
        raise AssertionError(f"Only {len(self.waiting)} of {count} requests were sent.")

    def answer(self):
        self.wait_for(1)
        waiting, self.waiting = self.waiting, None
        for route in reversed(waiting):
            route.continue_()
