<?xml version="1.0" encoding="UTF-8"?>
<!-- Songs, singers and places invented for the demo. -->
<KOKONAISUUS>
<ITEM nro="demo01" p="p1" y="1834" k="c1">
<META><TITLE>The Smoke on the Island</TITLE><INF>Marget Orr, a net-mender</INF></META>
<TEXT>
<V>Smoke is rising on the island,</V>
<V>Fire is burning on the headland.</V>
<V>First I thought it smoke of battle,</V>
<V>Far too small for smoke of battle;</V>
<V>Then I thought it shepherd's fire,</V>
<V>Far too great for shepherd's fire.</V>
<V>'Twas the widow brewing barley,#1</V>
<V>Boiling water for the wedding.</V>
<V>Word was sent to seven harbours,</V>
<V>Bidding went to eight low valleys.</V>
<V>Came the lame ones riding horses,</V>
<V>Came the blind ones rowing slowly;</V>
<V>Only one was left unbidden,</V>
<V>Left the ferryman unbidden.</V>
</TEXT>
<REFS>
#1 First written: *malt and barley*.
</REFS>
</ITEM>
<ITEM nro="demo02" p="p2" y="1871" k="c2">
<META><TITLE>Smoke upon the Island</TITLE><INF>Old Tam of the Skerry</INF></META>
<TEXT>
<V>Smoake is rysing on the iland,</V>
<V>Fyre is burning on the hedland.</V>
<V>First I thoght it smoake of battel,</V>
<V>Far too smal for smoake of battel;</V>
<V>Then I thoght it shepherds fyre,</V>
<V>Far too greate for shepherds fyre.</V>
<V>Twas the widdow brewing barly,</V>
<V>Boyling water for the wedding,</V>
<V>Nine good grains to fill the barrel.</V>
<V>Worde was sent to seven harbors,</V>
<V>Came the blinde ones rowing slowly,</V>
<V>Came the lame ones ryding horses;</V>
<V>Onely one was left unbidden.</V>
</TEXT>
</ITEM>
<ITEM nro="demo03" p="p3" y="1889" k="c3">
<META><TITLE>The Widow's Ale</TITLE><INF>Isbel Orr, Marget's granddaughter</INF></META>
<TEXT>
<V>Smoke is rising o'er the island,</V>
<V>Fire is burning on the headland.</V>
<V>It's the widow brewing barley,</V>
<V>Boiling water for the wedding,</V>
<V>Nine good grains to fill the barrel.</V>
<V>Word was sent to seven harbours,</V>
<V>Bidding went to eight low valleys;</V>
<V>Only one was left unbidden,</V>
<V>Left the ferryman unbidden.</V>
<L>Here she stopped to feed the stove, and went on to another tune.</L>
<V>Mother, bring my shirt of linen,</V>
<V>Bring the coat my father left me.</V>
<V>Do not go, my son, my youngest,</V>
<V>Three deaths wait along the water.</V>
<V>Dogs will come when they are whistled,</V>
<V>Good men come without a bidding.</V>
<V>So he pushed his boat from shingle,</V>
<V>Rowed a day and rowed another.</V>
</TEXT>
</ITEM>
<ITEM nro="demo04" p="p1" y="1836" k="c1">
<META><TITLE>The Smoke on the Island (fair copy)</TITLE><INF>Copied out for the printer</INF></META>
<TEXT>
<V>Smoke is rising on the island,</V>
<V>Fire is burning on the headland.</V>
<V>First I thought it smoke of battle,</V>
<V>Far too small for smoke of battle;</V>
<V>Then I thought it shepherd's fire,</V>
<V>Far too great for shepherd's fire.</V>
<V>It was the widow brewing barley,</V>
<V>Boiling water for the wedding.</V>
<V>Word was sent to seven harbours,</V>
<V>Bidding went to eight low valleys.</V>
<V>Came the lame ones riding horses,</V>
<V>Came the blind ones rowing slowly;</V>
<V>Only one was left unbidden,</V>
<V>Left the ferryman unbidden.</V>
</TEXT>
</ITEM>
<ITEM nro="demo05" p="p5" y="1903" k="c3">
<META><TITLE>Smoke (a fragment)</TITLE><INF>A child at the school</INF></META>
<TEXT>
<V>Smóke is rísing on the ísland,</V>
<V>Fíre is búrning on the héadland.</V>
<V>First I th[ought] it smoke of b[attle],</V>
<V>Far too sm[all] for smoke of b[attle].</V>
<V>- - - -</V>
</TEXT>
</ITEM>
<ITEM nro="demo06" p="p4" y="1845" k="c1">
<META><TITLE>The Unbidden Ferryman</TITLE><INF>Davy Holm, a pilot</INF></META>
<TEXT>
<V>Mother, bring my shirt of linen,</V>
<V>Bring the coat my father left me;</V>
<V>I am going to the wedding.</V>
<V>Do not go, my son, my youngest,</V>
<V>Three deaths wait along the water:</V>
<V>First, the eagle on the skerry,</V>
<V>Next, the whirlpool in the narrows,</V>
<V>Last, the wolf beside the gatepost.</V>
<V>Dogs will come when they are whistled,</V>
<V>Good men come without a bidding.</V>
<V>So he pushed his boat from shingle,</V>
<V>Rowed a day and rowed another,</V>
<V>On the third he saw the headland.</V>
<V>Smoke is rising on the island.</V>
</TEXT>
</ITEM>
<ITEM nro="demo07" p="p6" y="1872" k="c2">
<META><TITLE>The Ferryman's Three Deaths</TITLE><INF>Nan Holm</INF></META>
<TEXT>
<V>Mither, bring my shirt o' linen,</V>
<V>Bring the coat my faither left me;</V>
<V>I am going to the wedding.</V>
<V>Do not go, my son, my youngest,</V>
<V>Three deaths wait alang the water:</V>
<V>First, the whirlpool in the narrows,</V>
<V>Next, the eagle on the skerry,#1</V>
<V>Last, the wolf beside the gatepost.</V>
<V>I will feed the eagle herring,</V>
<V>I will sing the whirlpool level.</V>
<V>So he pushed his boat frae shingle,</V>
<V>Rowed a day and rowed anither,</V>
<V>On the third he saw the headland.</V>
</TEXT>
<REFS>
#1 The singer said that some have *raven*.
</REFS>
</ITEM>
<ITEM nro="demo08" p="p5" y="1911" k="c3">
<META><TITLE>Three Deaths</TITLE><INF>Peter Lowe</INF></META>
<TEXT>
<V>Do not goe, my sonne, my youngest,</V>
<V>Three deaths waite along the water:</V>
<V>First, the raven on the skerry,</V>
<V>Next, the whirlpoole in the narrows,</V>
<V>Last, the wolfe beside the gatepost.</V>
<V>I will feed the raven herring,</V>
<V>I will sing the whirlpoole level.</V>
<V>Dogges will come when they are whistled,</V>
<V>Good men come without a bidding.</V>
</TEXT>
</ITEM>
<ITEM nro="demo09" p="p2" y="1838" k="c1">
<META><TITLE>The Harp of Herring Bone</TITLE><INF>Old Tam's father</INF></META>
<TEXT>
<V>So he pushed his boat from shingle,</V>
<V>Rowed a day and rowed another,</V>
<V>Till the keel stuck in the narrows,</V>
<V>Not on rock and not on sandbank,</V>
<V>On the back of a great herring.</V>
<V>From the bones he made a harp frame,</V>
<V>From the teeth he made the pegs,</V>
<V>Strung it with a drowned girl's tresses.</V>
<V>Young men tried and could not sound it,</V>
<V>Old men tried and could not sound it.</V>
<V>When the maker touched the harp strings</V>
<V>All the seals came up to listen.</V>
</TEXT>
</ITEM>
<ITEM nro="demo10" p="p4" y="1880" k="c2">
<META><TITLE>The Herring Harp</TITLE><INF>Davy Holm's widow</INF></META>
<TEXT>
<V>Rowed a day and rowed another,</V>
<V>Till the keele stuck in the narrows,</V>
<V>Not on rocke and not on sandbanke,</V>
<V>On the backe of a great herring.</V>
<V>From the bones he made a harpe frame,</V>
<V>Strung it with a drownd girls tresses.</V>
<V>Old men tryed and could not sound it,</V>
<V>Young men tryed and could not sound it.</V>
<V>When the maker touchd the harpe strings</V>
<V>All the seales came up to listen,</V>
<V>All the gulls stood still in heaven.</V>
</TEXT>
</ITEM>
<ITEM nro="demo11" p="p3" y="9999" k="c3">
<META><TITLE>The Harp</TITLE><INF>Unknown</INF></META>
<TEXT>
<V>From the bones he made a harp frame,</V>
<V>From the teeth he made the pegs,</V>
<V>Young men tried and could not sound it.</V>
<V>When the maker touched the harp strings</V>
<V>All the seals came up to listen,</V>
<V>All the gulls stood still in heaven.</V>
</TEXT>
</ITEM>
<ITEM nro="demo12" p="p1" y="1852" k="c2">
<META><TITLE>Sleep, My Sandpiper</TITLE><INF>Marget Orr</INF></META>
<TEXT>
<V>Sleep, sleep, my little sandpiper,</V>
<V>Tire, tire, my small wagtail;</V>
<V>Make your nest among the rushes,</V>
<V>Lay your head on the warm shingle.</V>
<V>Father's gone to seven harbours,</V>
<V>He will bring you shoes of sealskin.</V>
</TEXT>
</ITEM>
<ITEM nro="demo13" p="p6" y="1894" k="c3">
<META><TITLE>Lullaby</TITLE><INF>Nan Holm</INF></META>
<TEXT>
<V>Sleep, sleep, my wee sandpiper,</V>
<V>Tire, tire, my wee wagtail;</V>
<V>Mak your nest amang the rushes.</V>
<V>Faither's gone to seven harbours,</V>
<V>He will bring you shoes o' sealskin,</V>
<V>He will bring a comb of silver.</V>
</TEXT>
</ITEM>
<ITEM nro="demo14" p="p5" y="1908" k="c3">
<META><TITLE>Lullaby</TITLE><INF>Peter Lowe's sister</INF></META>
<TEXT>
<V>Sleep, my little sandpiper,</V>
<V>Make your nest among the rushes,</V>
<V>Lay your head on the warm shingle.</V>
<V>He will bring you shoes of sealskin,</V>
<V>He will bring a comb of silver,</V>
<V>When the seals come up to listen.</V>
</TEXT>
</ITEM>
<ITEM nro="demo15" p="p3" y="1861" k="c2">
<META><TITLE>Against a Burn</TITLE><INF>A smith, who would not give his name</INF></META>
<TEXT>
<CPT>To be said three times over cold water</CPT>
<V>Fire, I know where you were cradled:</V>
<V>In the cloud above the headland.</V>
<V>Frost girl, come with icy mittens,</V>
<V>Bring your pail of winter water,</V>
<V>Pour it where the fire has bitten.</V>
</TEXT>
</ITEM>
<ITEM nro="demo16" p="p4" y="1899" k="c3">
<META><TITLE>For Scalds</TITLE><INF>Davy Holm's daughter</INF></META>
<TEXT>
<V>Fyre, I know where you were cradled,</V>
<V>In the clowd above the headland.</V>
<V>Frost girl, come with ycy mittens,</V>
<V>Bring your paile of winter water,</V>
<V>Poure it where the fyre has bitten,</V>
<V>Whole by night and well by morning.</V>
</TEXT>
</ITEM>
<ITEM nro="demo17" p="p2" y="1871" k="c2">
<META><TITLE>A Remark on Weddings</TITLE><INF>Old Tam of the Skerry</INF></META>
<TEXT>
<L>He said that the smoke song was sung while the ale was carried in, but would not sing it again.</L>
</TEXT>
</ITEM>
</KOKONAISUUS>
