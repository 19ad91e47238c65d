<?xml version="1.0" encoding="UTF-8"?>
<!-- Made up. The first release built format-1-markup.db.gz from this folder. -->
<KOKONAISUUS>
<ITEM nro="s1" y="1850">
<META><TITLE>The widows</TITLE></META>
<TEXT>
<V>Widows#1 walked along the water,</V>
<V>100 widows walked at morning, <REFR>hey lo</REFR></V>
<K>The singer paused.#2</K>
<V>Came upon a b[oat] at anchor,</V>
<V>Rowed it out beyond the skerry,</V>
<V>5 Rowed it home again at evening.</V>
<V>- - -</V>
</TEXT>
<REFS>
#1 Or *maidens*.
#2 To cough.
</REFS>
</ITEM>
</KOKONAISUUS>
