<?xml version="1.0" encoding="UTF-8"?>
<!-- Made up. Release d603253 built format-2.db.gz from this directory. -->
<KOKONAISUUS>
<ITEM nro="a1" y="1840" p="p1" k="c1">
<META><TITLE>Kurki kalliolla</TITLE></META>
<TEXT>
<V>Kurki#1 seisoi kalliolla,</V>
<V>Katsoi kauas kaislikkohon, <REFR>hei lei</REFR></V>
<K>Laulaja lepäsi.</K>
<V>Näki vanhan ven[eh]osen,</V>
<V>100 verkkoa vedessä.</V>
<V>- - -</V>
</TEXT>
<REFS>
#1 Tai *haikara*.
</REFS>
</ITEM>
<ITEM nro="a2" y="1875" p="p2" k="c2">
<TEXT>
<V>Kurki seisoi kalliolla,</V>
<V>Katsoi kauas kaislikkohon,</V>
<V>Näki vanhan venehosen,</V>
<V>100 verkkoa vedessä.</V>
</TEXT>
</ITEM>
<ITEM nro="a3" y="1890" p="p3" k="c1">
<TEXT>
<V>Kurgi seiso kallivolla,</V>
<V>Katso kauvas kaislikkoon,</V>
<V>Näki uuden venehosen,</V>
<V>Vanha hiiri laski jyvät,</V>
<V>Katsoi kauas kalliolta,</V>
<V>Mylly jauhoi mäen alla.</V>
</TEXT>
</ITEM>
<ITEM nro="b1" y="1902" p="p3" k="c2">
<META><TITLE>Mylly</TITLE></META>
<TEXT>
<V>Mylly jauhoi mäen alla,</V>
<V>Kurjen poika kantoi jyvät,</V>
<V>Vanha hiiri laski säkit.</V>
</TEXT>
</ITEM>
<ITEM nro="b2">
<TEXT>
<V>Mylly jauho mäjen alla,</V>
<V>Vanha hiiri laski säkit,</V>
<V>Kurki seisoi katon päällä.</V>
</TEXT>
</ITEM>
</KOKONAISUUS>
