<?xml version="1.0" encoding="UTF-8"?>
<!--
  Fast DDS's default shared-memory segment is smaller than one image, and most best-effort frames are lost.
  Name this file in FASTRTPS_DEFAULT_PROFILES_FILE for the camera driver.
  UDP stays beside shared memory, because other nodes are discovered over it.
-->
<profiles>
  <transport_descriptors>
    <transport_descriptor>
      <transport_id>large_shm</transport_id>
      <type>SHM</type>
      <segment_size>67108864</segment_size>
    </transport_descriptor>
    <transport_descriptor>
      <transport_id>udp</transport_id>
      <type>UDPv4</type>
    </transport_descriptor>
  </transport_descriptors>
  <participant profile_name="large_images" is_default_profile="true">
    <rtps>
      <userTransports>
        <transport_id>large_shm</transport_id>
        <transport_id>udp</transport_id>
      </userTransports>
      <useBuiltinTransports>false</useBuiltinTransports>
    </rtps>
  </participant>
</profiles>
