"""Working a page as someone without a pointer does."""


def tab_to(page, control):
    """Press Tab until the control has the focus, which fails if it cannot be reached."""
    control.wait_for()
    for _ in range(200):
        if control.evaluate("control => control === document.activeElement"):
            return
        page.keyboard.press("Tab")
    raise AssertionError(f"Tab never reaches {control}")


def press(page, control, key="Enter"):
    tab_to(page, control)
    page.keyboard.press(key)


def fill(page, control, text):
    press(page, control, "ControlOrMeta+a")
    page.keyboard.insert_text(text)
