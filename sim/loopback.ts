/** The environment that keeps DDS on this machine. Humble knows only the older variable, of which later releases warn. */
export function loopbackOnly(distribution = process.env.ROS_DISTRO): Record<string, string> {
  return distribution === 'humble' ? { ROS_LOCALHOST_ONLY: '1' } : { ROS_AUTOMATIC_DISCOVERY_RANGE: 'LOCALHOST' };
}
