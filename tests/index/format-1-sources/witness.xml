<TEI xmlns="http://www.tei-c.org/ns/1.0"><text><body>
<l n="a">Door #1 was open<note>Or shut.</note></l>
</body></text></TEI>
