"""The names of Python 2, in the notation of `removed_names`. Only translated code sees them."""

from __future__ import annotations

from graphmill._old_python.removed_names import names_from

BUILTINS: dict[str, str] = {
    **names_from(
        "builtins",
        "xrange=range unicode=str unichr=chr long=int raw_input=input buffer=memoryview StandardError=Exception",
    ),
    **names_from("functools", "reduce"),
    **names_from("sys", "intern"),
    **names_from(".python2_builtins", "apply basestring cmp execfile file=open reload"),
}

# Python 3 has these too, with another meaning.
CHANGED_BUILTINS: dict[str, str] = names_from(".python2_builtins", "filter input map open range round sorted zip")

MODULES: dict[str, str] = {
    "__builtin__": "builtins",
    "BaseHTTPServer": "http.server",
    "commands": "subprocess",
    "ConfigParser": "configparser",
    "Cookie": "http.cookies",
    "cookielib": "http.cookiejar",
    "copy_reg": "copyreg",
    "cPickle": ".python2_pickle pickle",
    "cStringIO": ".python2_string_io",
    "exceptions": "builtins",
    "htmlentitydefs": "html.entities",
    "HTMLParser": "html.parser",
    "httplib": "http.client",
    "Queue": "queue",
    "SimpleHTTPServer": "http.server",
    "SocketServer": "socketserver",
    "StringIO": ".python2_string_io",
    "thread": "_thread",
    "Tkinter": "tkinter",
    "tkFileDialog": "tkinter.filedialog",
    "tkMessageBox": "tkinter.messagebox",
    "urllib2": "urllib.request urllib.error urllib.parse",
    "urlparse": "urllib.parse",
    "UserDict": "collections",
    "UserList": "collections",
    "xmlrpclib": "xmlrpc.client",
}

# What modules that kept their name have lost.
MODULE_NAMES: dict[str, dict[str, str]] = {
    "itertools": {
        **names_from("builtins", "izip=zip imap=map ifilter=filter"),
        **names_from("itertools", "izip_longest=zip_longest ifilterfalse=filterfalse"),
    },
    "operator": names_from(".python2_operators", "div=divide idiv=divide_in_place"),
    "os": names_from("os", "getcwdu=getcwd"),
    "string": {
        **names_from("string", "letters=ascii_letters lowercase=ascii_lowercase uppercase=ascii_uppercase"),
        **names_from("builtins", "atof=float atoi=int"),
        **{
            name: f"builtins:str.{name}"
            for name in ["find", "lower", "maketrans", "replace", "rstrip", "split", "strip", "upper"]
        },
        **names_from(".python2_builtins", "join"),
    },
    "sys": {**names_from("sys", "maxint=maxsize"), **names_from(".python2_builtins", "setdefaultencoding")},
    "types": names_from(
        "builtins",
        "BooleanType=bool DictType=dict FloatType=float IntType=int ListType=list LongType=int StringType=str "
        "TupleType=tuple UnicodeType=str",
    ),
    "urllib": {
        **names_from("urllib.request", "pathname2url url2pathname urlcleanup urlopen urlretrieve"),
        **names_from("urllib.parse", "quote quote_plus unquote unquote_plus urlencode"),
    },
}

CHANGED_MODULE_NAMES: dict[str, dict[str, str]] = {"pickle": names_from(".python2_pickle", "dump load loads")}

# Attributes that built-in types have lost. Each has a function in `stand_ins/python2_methods.py`.
METHODS = frozenset(
    [
        "decode",
        "func_code",
        "func_defaults",
        "func_name",
        "has_key",
        "im_func",
        "im_self",
        "iteritems",
        "iterkeys",
        "itervalues",
        "message",
        "next",
        "viewitems",
        "viewkeys",
        "viewvalues",
        "xreadlines",
    ]
)
