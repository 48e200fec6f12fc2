"""The worker site as a browser without scripts sees it."""

import html
import re

import httpx


class Browser(httpx.Client):
    """Keeps cookies and follows redirects. With a link, it is signed in."""

    def __init__(self, site, link=None):
        super().__init__(base_url=site, trust_env=False, follow_redirects=True, verify=False)
        self.link = link

    def __enter__(self):
        super().__enter__()
        if self.link:
            self.csrf = {"csrf": hidden(self.get(self.link))["csrf"]}
        return self

    def fill(self, path, **values):
        """Open a page, and post its hidden fields with `values` to the same address."""
        return self.post(path, data=hidden(self.get(path)) | values)


def hidden(reply):
    return dict(re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', reply.text))


def words(reply):
    return " ".join(html.unescape(re.sub("<[^>]+>", " ", reply.text)).split())


def create_tested_type(client):
    """A qualification whose ten-minute test gives 7 for ticking both "cat" and "dog"."""
    schemas = "http://mechanicalturk.amazonaws.com/AWSMechanicalTurkDataSchemas/2005-10-01"
    options = "".join(
        f"<Selection><SelectionIdentifier>{word}</SelectionIdentifier><Text>{word}</Text>"
        "</Selection>"
        for word in ("cat", "dog", "fern")
    )
    return client.create_qualification_type(
        Name="Animals",
        Description="Knows an animal from a plant.",
        QualificationTypeStatus="Active",
        TestDurationInSeconds=600,
        Test=f"""<QuestionForm xmlns="{schemas}/QuestionForm.xsd"><Question>
            <QuestionIdentifier>q</QuestionIdentifier><IsRequired>true</IsRequired>
            <QuestionContent><Text>Which are animals?</Text></QuestionContent>
            <AnswerSpecification><SelectionAnswer><MaxSelectionCount>3</MaxSelectionCount>
            <Selections>{options}</Selections></SelectionAnswer></AnswerSpecification>
            </Question></QuestionForm>""",
        AnswerKey=f"""<AnswerKey xmlns="{schemas}/AnswerKey.xsd"><Question>
            <QuestionIdentifier>q</QuestionIdentifier><AnswerOption>
            <SelectionIdentifier>cat</SelectionIdentifier>
            <SelectionIdentifier>dog</SelectionIdentifier><AnswerScore>7</AnswerScore>
            </AnswerOption></Question></AnswerKey>""",
    )["QualificationType"]["QualificationTypeId"]
