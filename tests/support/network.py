"""Takes one page in a real browser off the network, and puts it back."""


def cut_off(page):
    page.evaluate("""() => {
        window.realFetch = fetch;
        window.fetch = () => Promise.reject(new TypeError("The network is down."));
    }""")


def reconnect(page):
    page.evaluate("() => { window.fetch = realFetch }")
