from django import forms

from webapp.incidents.models import Case


class TitleForm(forms.Form):
    title = forms.CharField(max_length=Case.MAX_TITLE_CHARS)


class SearchForm(forms.Form):
    q = forms.CharField(max_length=Case.MAX_TITLE_CHARS, required=False)


class MemberForm(forms.Form):
    user = forms.IntegerField()
