"""The operator's definition says what kind an attribute is, so plain values do."""

Bool, Float, Int, Str = bool, float, int, str
ListBool = ListFloat = ListInt = ListListInt = list
