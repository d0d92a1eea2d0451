<?xml version="1.0" encoding="utf-8"?>
<!-- A made-up game in the layout of monster-data.xml, with an empty formula and an ambiguous pair. -->
<monster-data>
  <families>
    <family name="swimmer">
      <monsters>
        <monster name="Tadpole" in_story="true">
          <spawn-locations>
            <location>
              <map>Reeds Key World</map>
              <description>Under the jetty (Dusk Version)</description>
            </location>
          </spawn-locations>
          <skills>
            <skill>Splash</skill>
          </skills>
          <growth maxlvl="20" hp="3" mp="1" atk="2" def="2" agl="9" int="0" exp="4"/>
        </monster>
        <monster name="Frog" in_story="false"/>
        <monster name="Toad" in_story="false"/>
      </monsters>
    </family>
    <family name="????">
      <monsters>
        <monster name="PondKing" in_story="false"/>
      </monsters>
    </family>
  </families>
  <breeds>
    <breed target="Tadpole"><base/><mate/></breed>
    <breed target="PondKing">
      <base><breed-requirement monster="Tadpole" min_plus="4"/></base>
      <mate><breed-requirement monster="Tadpole"/></mate>
    </breed>
    <breed target="Frog">
      <base><breed-requirement monster="Tadpole"/></base>
      <mate><breed-requirement family="????"/></mate>
    </breed>
    <breed target="Toad">
      <base><breed-requirement monster="Tadpole"/></base>
      <mate><breed-requirement family="????"/></mate>
    </breed>
  </breeds>
  <skills-data>
    <skill-data name="Splash">
      <skill-requirements lvl="2" hp="0" mp="5" atk="0" def="0" agl="0" int="0"/>
    </skill-data>
  </skills-data>
</monster-data>
